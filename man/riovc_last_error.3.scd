riovc_last_error(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_last_error, riovc_version - why a call failed, and the library's version

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/riovc.h>

const char *riovc_last_error(void);
const char *riovc_version(void);
```

# DESCRIPTION

*riovc_last_error*() says why this thread's last failed call failed, as one line
for a person. It holds no control character. A call that succeeds does not clear
it, and *-EAGAIN* and *-ETIMEDOUT* may leave it as it was. The calls of
*riovc_packet_decode*(3) set no text.

*riovc_version*() gives the version of the library that is running, as three
numbers with dots.

# RETURN VALUE

Neither waits, fails or returns NULL.

# NOTES

Each thread has its own text. Its next call of the library may change that, so
copy it to keep it.

# EXAMPLES

; test: file=why.c
```
#include <stdio.h>
#include <riovc/riovc.h>

int main(void)
{
    struct riovc_context *context;

    if (riovc_context_new(&context, "absent", NULL) < 0)
        printf("%s: %s\\n", riovc_version(), riovc_last_error());
    else
        riovc_context_free(context);
    return 0;
}
```

; test: shows=absent
```
./why
```

# SEE ALSO

*riovc*(7)
