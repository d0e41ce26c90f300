riovc_err_new(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_err_new, riovc_err_free, riovc_err_key, riovc_err_option, riovc_err_check,
riovc_err_apply, riovc_errors_clear, riovc_rates_set, riovc_port_inject - arm
and clear a port's error counter

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/errors.h>
#include <riovc/link.h>

int riovc_err_new(struct riovc_err_settings **settings);
void riovc_err_free(struct riovc_err_settings *settings);
const char *riovc_err_key(unsigned int index);
int riovc_err_option(struct riovc_err_settings *settings,
    const char *key, const char *value);
int riovc_err_check(const struct riovc_err_settings *settings);
int riovc_err_apply(struct riovc_mport *mport,
    const struct riovc_site *site,
    const struct riovc_err_settings *settings,
    unsigned int flags);
int riovc_errors_clear(struct riovc_mport *mport,
    const struct riovc_site *site);
int riovc_rates_set(struct riovc_mport *mport,
    struct riovc_rates *rates);
int riovc_port_inject(struct riovc_mport *mport,
    const struct riovc_site *site, uint32_t value,
    unsigned int ms);
```

# DESCRIPTION

*riovc_err_new*() makes empty settings. What is never given stays as the port
has it.

*riovc_err_option*() gives one, such as "tolerate" and "10". The keys and values
are the options of *set* in *rioctl-err*(8), without their dashes.
*riovc_err_key*() lists the keys from 0, and gives NULL past the last.
*riovc_err_check*() finds settings that contradict each other, whatever the
port.

The other calls need *CAP_SYS_RAWIO*, take a _site_ as *riovc_snapshot_take*(3)
does, and wait for their accesses.

*riovc_err_apply*() programs a port. With *RIOVC_ERR_WHERE_POSSIBLE* it leaves
out what the port has no register for. With *RIOVC_ERR_DRY_RUN* it only finds
out whether it would be refused.

*riovc_errors_clear*() clears the port's errors, captures and counter, and no
setting.

*riovc_rates_set*() writes the registers that _mask_ names, of
*RIOVC_RATES_ENABLE*, *RIOVC_RATES_RATE* and *RIOVC_RATES_THRESHOLDS*. All three
fields then hold what reads back.

```
struct riovc_rates {
    struct riovc_site site;
    __u32 mask;
    __u32 enable; /* PnERECSR */
    __u32 rate; /* PnERCSR */
    __u32 thresholds; /* PnERTCSR */
};
```

*riovc_port_inject*() writes _value_ to a Freescale port's PnSLEICR, so that it
damages what it sends. The driver writes 0 there after _ms_, up to an hour, or
when the handle is closed. A _value_ of 0 does so now.

# RETURN VALUE

The calls of type _int_ return 0, or a negative errno. *riovc_err_apply*() has
written nothing if it gives *-EINVAL* or *-EOPNOTSUPP*.

# ERRORS

Those of *riovc_snapshot_take*(3), and:

*-EBUSY*
	The handle injects at another port, or another program at this one.

*-EINVAL*
	A key or a value is unknown, or the settings contradict each other or
	the port's.

*-ENOSPC*
	The mport injects at 16 ports, or watches 256.

*-EOPNOTSUPP*
	The port lacks that register.

# NOTES

One thread at a time may use _mport_, or change _settings_. The port stays armed
after *riovc_err_free*().

# EXAMPLES

; test: file=arm.c
```
#include <err.h>
#include <riovc/errors.h>
#include <riovc/riovc.h>

int main(void)
{
    const struct riovc_site site = { .port = RIOVC_PORT_ENTRY };
    struct riovc_err_settings *settings;
    struct riovc_mport *mport;

    if (riovc_mport_open(NULL, &mport) ||
        riovc_err_new(&settings) ||
        riovc_err_option(settings, "preset", "production") ||
        riovc_err_option(settings, "tolerate", "10") ||
        riovc_err_apply(mport, &site, settings, 0))
        errx(1, "%s", riovc_last_error());
    riovc_err_free(settings);
    riovc_mport_close(mport);
    return 0;
}
```

; test: shows="tolerate":10
```
./arm
rioctl -j err show
```

# SEE ALSO

*riovc_port_watch*(3), *riovc_snapshot_take*(3), *riovc*(7), *rioctl-err*(8)
