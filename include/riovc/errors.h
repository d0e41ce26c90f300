/* SPDX-License-Identifier: MIT */
/*
 * libriovc: arming a port's error counter, in human units. Errors and threads
 * are as in <riovc/mport.h>. rioctl-err(8) lists the keys and their values.
 */
#ifndef RIOVC_ERRORS_H
#define RIOVC_ERRORS_H

#include <riovc/watch.h>

#ifdef __cplusplus
extern "C" {
#endif

struct riovc_err_settings;

/* It starts empty, and what is never given stays as the port has it. */
int riovc_err_new(struct riovc_err_settings **settings);
void riovc_err_free(struct riovc_err_settings *settings);

/* The keys; NULL past the last. */
const char *riovc_err_key(unsigned int index);
/* Such as "tolerate" and "10". A preset fills in what no other key gives. */
int riovc_err_option(struct riovc_err_settings *settings, const char *key,
		     const char *value);
/* -EINVAL if they contradict each other, whatever the port. */
int riovc_err_check(const struct riovc_err_settings *settings);

/* Leave out what the port has no register for, instead of -EOPNOTSUPP. */
#define RIOVC_ERR_WHERE_POSSIBLE 0x1U
/* Only find out whether it would be refused. */
#define RIOVC_ERR_DRY_RUN 0x2U

/* Writes nothing if it gives -EINVAL or -EOPNOTSUPP. Needs CAP_SYS_RAWIO. */
int riovc_err_apply(struct riovc_mport *mport, const struct riovc_site *site,
		    const struct riovc_err_settings *settings,
		    unsigned int flags);

#ifdef __cplusplus
}
#endif

#endif
