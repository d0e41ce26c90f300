riovc_options_new(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_options_new, riovc_options_free, riovc_options_set,
riovc_options_set_clusters - choose how contexts and channels behave

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/riovc.h>

int riovc_options_new(struct riovc_options **options);
void riovc_options_free(struct riovc_options *options);
int riovc_options_set(struct riovc_options *options,
    enum riovc_option option, uint64_t value);
int riovc_options_set_clusters(struct riovc_options *options,
    size_t size, size_t count);
```

# DESCRIPTION

*riovc_options_new*() makes a set of options with the defaults, and
*riovc_options_set*() changes one. A call that takes options copies those that
concern it, so they can be changed or freed with *riovc_options_free*() at once.
NULL there means the defaults.

*riovc_options_set_clusters*() has a context keep _count_ clusters of _size_
bytes ready to receive into. _size_ is a power of two from 32 to 4096, and
_count_ at most 4096. The first call replaces the default mix. Some of 4096
bytes are always kept, and the counts grow if frames find no cluster.

## Options of a context

*RIOVC_OPT_THREAD*
	With 1, the default, a thread acknowledges, retransmits and answers
	while the application is busy. With 0 that happens only inside calls.

*RIOVC_OPT_POOL_LIMIT*
	Bytes to which each port's pool may grow: 1 MiB to 1 GiB, and 128 MiB by
	default. The longest message is a quarter of the smaller end's.

*RIOVC_OPT_PEER_TIMEOUT*
	A node that is silent for this many milliseconds counts as dead: 1000 to
	86400000, and 10000 by default.

*RIOVC_OPT_SPIN*
	Microseconds for which a call polls before it sleeps; 0 by default.

*RIOVC_OPT_WAKE_FRAMES*, *RIOVC_OPT_WAKE_DELAY*
	Wake a sleeping caller once this many frames wait, 1 to 2048, or this
	many microseconds after the first, up to a million. The defaults are 1
	and 100. Errors and control frames wake it at once.

## Options of a channel

*RIOVC_OPT_WINDOW*
	Frames that this end has room for: 1 to 4096. The default is the HOST's
	for this channel, or else 64.

*RIOVC_OPT_ACK_POLICY*
	With *RIOVC_ACK_ADAPTIVE*, the default, ACKs ride on data going back,
	and otherwise leave as late as will keep the sender busy. With
	*RIOVC_ACK_HALF_QUEUE* one leaves whenever the reader has freed another
	half window.

*RIOVC_OPT_PORT*
	Which of the context's ports it uses; 0 by default.

*RIOVC_OPT_DIRECT*
	1 takes the direct path where both ends can, and 0 keeps to the mailbox,
	both ways. The default is *RIOVC_DIRECT*, or else 1.

*RIOVC_OPT_DEFAULT_PEER*
	With *RIOVC_PEER_ANY*: the id to connect to, for as long as the HOST has
	nothing to say of the name. There is none by default.

# RETURN VALUE

0, or a negative errno. No call waits.

# ERRORS

*-EINVAL*
	The value is out of range, or this library has no such option.

# NOTES

Threads may share options while none of them changes or frees them.

# EXAMPLES

; test: file=tuned.c
```
#include <err.h>
#include <riovc/riovc.h>

int main(void)
{
    struct riovc_options *options;
    struct riovc_context *context;

    if (riovc_options_new(&options) ||
        riovc_options_set(options, RIOVC_OPT_SPIN, 50) ||
        riovc_options_set_clusters(options, 128, 1024) ||
        riovc_context_new(&context, NULL, options))
        errx(1, "%s", riovc_last_error());
    riovc_options_free(options);
    riovc_context_free(context);
    return 0;
}
```

```
./tuned
```

# SEE ALSO

*riovc_context_new*(3), *riovc_open*(3), *riovc*(7)
