riovc_group_open(3) "riovc" "Library Functions Manual"

; SPDX-License-Identifier: MIT

# NAME

riovc_group_open, riovc_group_wait, riovc_group_flush, riovc_group_finish,
riovc_group_shutdown, riovc_group_close, riovc_group_members, riovc_group_stat,
riovc_group_multicast_error - join and leave a group of nodes

# LIBRARY

libriovc (*pkg-config --cflags --libs riovc*)

# SYNOPSIS

```
#include <riovc/group.h>

int riovc_group_open(struct riovc_context *context,
    const char *name, const int *ids, unsigned int count,
    const struct riovc_group_multicast *multicast,
    unsigned int flags, const struct riovc_options *options,
    struct riovc_group **group);
int riovc_group_wait(struct riovc_group *group, uint64_t members,
    int timeout_ms);
int riovc_group_flush(struct riovc_group *group, int timeout_ms);
void riovc_group_finish(struct riovc_group *group);
int riovc_group_shutdown(struct riovc_group *group,
    int timeout_ms);
int riovc_group_close(struct riovc_group *group, int timeout_ms);
uint64_t riovc_group_members(struct riovc_group *group,
    enum riovc_group_set set);
int64_t riovc_group_stat(struct riovc_group *group,
    enum riovc_group_stat stat);
const char *riovc_group_multicast_error(
    struct riovc_group *group);
```

# DESCRIPTION

A group joins 2 to *RIOVC_GROUP_MEMBERS_MAX* nodes, which is 64. Any member
sends to any set of the others. While both live, a member gets each message that
another has addressed to it once, whole, and in that sender's order.

Members are numbered by their place in _ids_, which all must give alike. A set
has the bit *RIOVC_GROUP_MEMBER*(_number_) for each, and *RIOVC_GROUP_ALL* is
everybody. Members may start in any order, and one that nobody addresses need
never start. Sending passes over one that has left or died, until it opens the
group again.

*riovc_group_open*() joins the group _name_, of 1 to *RIOVC_GROUP_NAME_MAX*
bytes, which is 57. It does not wait. _options_ are those of a channel, and hold
for each member. The _flags_ are:

*RIOVC_GROUP_SEND_ONLY*
	Sending passes over this member, so it holds nobody back by not reading.

*RIOVC_GROUP_RECV_ONLY*
	This member never sends.

*RIOVC_GROUP_HALF*
	With one of those two: another handle on the node, in any process, may
	be the other half. Sending to the node waits for its receiving half. A
	sending half meets only the members that it addresses, waits for or
	watches, and each only once.

_multicast_ is NULL, or one that the fabric has been set up for. What its sender
addresses to all is then written once. A member that cannot use it, as for want
of *CAP_SYS_RAWIO*, does without, and *riovc_group_multicast_error*() says why.

```
struct riovc_group_multicast {
    uint64_t address;
    uint64_t size;
    int id;
    int from; /* the id of the node that can write to it */
    uint32_t reserved[4]; /* must be zero */
};
```

*riovc_group_wait*() waits until each of _members_ has been met, even if it has
gone since.

*riovc_group_flush*() waits until the members' libraries have every message that
was sent before the call.

*riovc_group_finish*() ends sending, but not receiving. Each member, present or
yet to come, gets *-EPIPE* after this one's last message. It does not wait.

*riovc_group_shutdown*() stops receiving, delivers what was sent, and leaves. It
waits for the libraries of the members that are present, and not for their
applications, unless one is more than a window behind. *riovc_group_close*()
does the same, and then frees the handle whatever the result. Members that had
not answered by then may take this one for dead.

*riovc_group_members*() gives the members that are in a set now, and
*riovc_group_stat*() one figure.

```
enum riovc_group_set {
    RIOVC_GROUP_SELF,
    /*
     * Each other member is in one of these five. Of two
     * halves, the one that receives counts, unless this member
     * only receives.
     */
    RIOVC_GROUP_AWAITED, /* not met yet */
    RIOVC_GROUP_PRESENT,
    RIOVC_GROUP_LEFT,
    RIOVC_GROUP_DEAD,
    RIOVC_GROUP_MISMATCHED,
    /*
     * Met, may send, and receiving has not yet reported its
     * end.
     */
    RIOVC_GROUP_SENDING,
    /* Present, and does not only send. */
    RIOVC_GROUP_RECEIVING,
    /*
     * Present, and the hardware multicast is in use to it, or
     * from it.
     */
    RIOVC_GROUP_BY_MULTICAST,
};

enum riovc_group_stat {
    /* that all present members can take */
    RIOVC_GROUP_STAT_MESSAGE_MAX,
    /* of the next message, or -EAGAIN */
    RIOVC_GROUP_STAT_NEXT_LENGTH,
    RIOVC_GROUP_STAT_MESSAGES_SENT, /* each counts once */
    RIOVC_GROUP_STAT_MESSAGES_RECEIVED,
    RIOVC_GROUP_STAT_BYTES_SENT,
    RIOVC_GROUP_STAT_BYTES_RECEIVED,
    RIOVC_GROUP_STAT_DEATHS,
    /* frames, on all its channels */
    RIOVC_GROUP_STAT_RETRANSMITS,
    /* the longest by multicast, or 0 */
    RIOVC_GROUP_STAT_MULTICAST_MAX,
    RIOVC_GROUP_STAT_MULTICAST_SENT, /* messages */
    RIOVC_GROUP_STAT_MULTICAST_RECEIVED,
    /* multicast messages, again by unicast */
    RIOVC_GROUP_STAT_REPAIRS_SENT,
    RIOVC_GROUP_STAT_REPAIRS_RECEIVED,
};
```

# RETURN VALUE

*riovc_group_members*() returns a set, which is empty if this library does not
know _set_. *riovc_group_multicast_error*() returns one line, or NULL.
*riovc_group_stat*() returns the figure, and the rest 0. On failure those return
a negative errno.

# ERRORS

*-EADDRINUSE*
	The node has the group open already. A sending half gets this when it
	first addresses a member.

*-EAGAIN*, *-ETIMEDOUT*
	The time-out has passed.

*-ECONNRESET*, *-EPIPE*
	From a flush or a shutdown, once: a member has died, or has left,
	without some message.

*-EINVAL*
	An id is listed twice, this node is no member, or the flags contradict
	each other.

*-EPROTO*
	An awaited member has another list.

*-ESHUTDOWN*
	This member has shut down.

# NOTES

The arguments of *riovc_group_open*() are copied. Threads may share a group, but
no other call may be using it during *riovc_group_close*(), which also ends the
text of *riovc_group_multicast_error*(). Buffers that the application holds stay
valid until it releases them.

# EXAMPLES

See *riovc_group_send*(3).

# SEE ALSO

*riovc_group_send*(3), *riovc_open*(3), *riovc*(7), *rioctl-group*(8)

The guide _groups.md_.
