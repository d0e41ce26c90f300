# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT)
---
name: riovc
protocol: genetlink
uapi-header: uapi/riovc_netlink.h

doc: |
  The mports that riovc.ko drives, the open files on them (endpoints), and the
  channels that those have bound; the registers of ports, and their events. A
  dump takes the attributes of its `do` request as optional filters.

definitions:
  - name: cause
    type: flags
    entries:
      - link-down
      - link-up
      - degraded
      - failed
      - stopped
      - resumed
      - dropped
      - errors
      - capture
      - logical
      - retry-limit
      - port-write
      - silent
      - answers
  - name: event-flag
    type: flags
    entries:
      - {name: cleared, doc: The port's errors have been cleared since.}
      - name: no-site
        doc: The sender of a port-write is unknown, so the site means nothing.

attribute-sets:
  - name: drops
    doc: Frames that the driver dropped, by reason.
    attributes:
      - {name: pad, type: pad}
      - {name: tx-bad-descriptor, type: u64}
      - {name: tx-unbound, type: u64}
      - {name: tx-peer-absent, type: u64}
      - {name: tx-refused, type: u64}
      - {name: tx-stalled, type: u64}
      - {name: tx-notice-overflow, type: u64}
      - {name: rx-malformed, type: u64}
      - {name: rx-unknown-token, type: u64}
      - {name: rx-unknown-name, type: u64}
      - {name: rx-wrong-peer, type: u64}
      - {name: rx-ring-full, type: u64}
      - {name: rx-no-cluster, type: u64}
      - {name: rx-bad-cluster, type: u64}
      - {name: no-memory, type: u64}
      - {name: rx-wrong-mailbox, type: u64}

  - name: mport
    attributes:
      - {name: pad, type: pad}
      - {name: index, type: u32, doc: The N of /dev/riovcN.}
      - {name: name, type: string, doc: As the mport's driver gives it.}
      - {name: identity, type: u32, doc: Register 0x00.}
      - {name: id, type: u32, doc: From register 0x60. Absent until it is set.}
      - {name: id-bits, type: u32, doc: 8 or 16.}
      - {name: mailbox, type: u32, doc: 0 to 3; the same on every node.}
      - {name: mailbox-open, type: flag}
      - {name: link-up, type: flag}
      - {name: endpoints, type: u32, doc: How many files are open.}
      - {name: tx-messages, type: u64, doc: Mailbox messages.}
      - {name: tx-frames, type: u64, doc: Small frames share a message.}
      - {name: rx-messages, type: u64}
      - {name: rx-frames, type: u64}
      - name: nudges
        type: u64
        doc: Messages sent to flush out a lost completion.
      - name: reopens
        type: u64
        doc: Times that the outbound mailbox halted and was opened again.
      - name: drops
        type: nest
        nested-attributes: drops
        doc: Includes those of its endpoints, past and present.
      - name: features
        type: u32
        doc: |
          What the mport has: 0x08 for DMA, 0x10 for inbound windows and 0x20
          for outbound windows.
      - name: grants
        type: u32
        multi-attr: true
        doc: The users who may take the direct path without CAP_SYS_RAWIO.
      - {name: grant, type: u32, doc: A user to add to the grants.}
      - {name: revoke, type: u32, doc: A user to take from them.}
      - {name: rx-interrupts, type: u64, doc: Of the channels' mailbox.}
      - {name: rx-idle-interrupts, type: u64, doc: Those that found no message.}
      - {name: rx-polled, type: u64, doc: Messages that a timer found instead.}
      - {name: port-writes, type: u64}
      - {name: events, type: u64, doc: The sequence number of the last.}
      - {name: events-dropped, type: u64, doc: By the rate limits.}
      - name: mailbox-taken
        type: flag
        doc: Another driver has the mailbox, or a program has it whole.

  - name: endpoint
    attributes:
      - {name: pad, type: pad}
      - {name: mport, type: u32}
      - {name: number, type: u32, doc: Counts up from 1 on each mport.}
      - name: pid
        type: u32
        doc: The process that opened it, in the initial namespace.
      - {name: uid, type: u32, doc: The effective user of that process.}
      - {name: pool-size, type: u32, doc: Bytes of the pool that are backed.}
      - {name: channels, type: u32}
      - {name: drops, type: nest, nested-attributes: drops}

  - name: channel
    doc: |
      The process itself reports state, path, window, credit, retransmits,
      path-reason and receive-path, so they can have any value.
    attributes:
      - {name: pad, type: pad}
      - {name: mport, type: u32}
      - {name: name, type: string, checks: {max-len: 63}}
      - {name: peer, type: u32, doc: Its id. Absent until there is one.}
      - {name: endpoint, type: u32}
      - {name: pid, type: u32}
      - name: state
        type: u32
        doc: From 0, they are UC, URP, UBB, NM, CGST, HG and DEL.
      - {name: path, type: u32, doc: "For sending, an enum riovc_path. 0 is the mailbox."}
      - {name: window, type: u32, doc: In frames.}
      - {name: credit, type: u32, doc: Frames that the peer has room for.}
      - {name: retransmits, type: u32}
      - {name: tx-frames, type: u64, doc: Data frames sent or sent again.}
      - {name: tx-bytes, type: u64, doc: Their payload.}
      - {name: rx-frames, type: u64}
      - {name: rx-bytes, type: u64}
      - name: path-reason
        type: u32
        doc: Why it sends by that path, as an enum riovc_path_reason.
      - {name: receive-path, type: u32, doc: The path by which it receives.}
      - name: stored
        type: u32
        doc: Changes with each frame that it stores through a window.

  - name: site
    doc: A port, as one mport reaches it.
    attributes:
      - {name: destid, type: u32, doc: Absent for the mport's own device.}
      - {name: hops, type: u32, doc: By default 255.}
      - name: port
        type: u32
        doc: By default the mport's own, or that by which the access enters.

  - name: registers
    doc: |
      Those that the port has; the captures only while they are valid. A block
      is its offset << 16 | its id.
    attributes:
      - {name: identity, type: u32}
      - {name: features, type: u32}
      - {name: port-info, type: u32}
      - {name: base-id, type: u32}
      - {name: tag, type: u32}
      - {name: serial-block, type: u32}
      - {name: error-block, type: u32}
      - {name: link-timeout, type: u32, doc: PLTOCCSR.}
      - {name: response-timeout, type: u32, doc: PRTOCCSR.}
      - {name: general-control, type: u32, doc: GCCSR.}
      - {name: ackids, type: u32, doc: PnLASCSR.}
      - {name: ackids-out, type: u32}
      - {name: ackids-in, type: u32}
      - {name: control2, type: u32}
      - {name: status, type: u32, doc: PnESCSR.}
      - {name: control, type: u32, doc: PnCCSR.}
      - {name: detect, type: u32, doc: PnEDCSR.}
      - {name: rate-enable, type: u32, doc: PnERECSR.}
      - {name: attributes, type: u32, doc: PnECACSR.}
      - {name: capture0, type: u32}
      - {name: capture1, type: u32}
      - {name: capture2, type: u32}
      - {name: capture3, type: u32}
      - {name: rate, type: u32, doc: PnERCSR.}
      - {name: thresholds, type: u32, doc: PnERTCSR.}
      - {name: logical-detect, type: u32, doc: LTLEDCSR.}
      - {name: logical-enable, type: u32, doc: LTLEECSR.}
      - {name: logical-address-high, type: u32}
      - {name: logical-address, type: u32, doc: LTLACCSR.}
      - {name: logical-ids, type: u32, doc: LTLDIDCCSR.}
      - {name: logical-header, type: u32, doc: LTLCCCSR.}
      - {name: port-write-target, type: u32}
      - {name: time-to-live, type: u32}
      - {name: epwisr, type: u32}
      - {name: lretcr, type: u32}
      - {name: pretcr, type: u32}
      - {name: aacr, type: u32}
      - {name: lopttlcr, type: u32}
      - {name: iecsr, type: u32}
      - {name: pcr, type: u32}
      - {name: slcsr, type: u32}
      - {name: sleicr, type: u32}
      - {name: inbound-id, type: u32}

  - name: link
    attributes:
      - {name: pad, type: pad}
      - {name: mport, type: u32}
      - {name: site, type: nest, nested-attributes: site}
      - {name: rate-enable, type: u32, doc: PnERECSR.}
      - {name: rate, type: u32, doc: PnERCSR.}
      - {name: thresholds, type: u32, doc: PnERTCSR.}
      - name: interval
        type: u32
        doc: Milliseconds between polls, from 10 and by default 100; 0 for none.
      - {name: sequence, type: u64, doc: Counts each mport's events from 1.}
      - name: dropped
        type: u64
        doc: Events that the rate limits have taken so far. They have no number.
      - {name: causes, type: u32, enum: cause}
      - {name: flags, type: u32, enum: event-flag}
      - name: port-write
        type: binary
        sub-type: u32
        doc: Its four words, or zeros.
      - {name: time, type: u64, doc: Nanoseconds since the epoch.}
      - {name: registers, type: nest, nested-attributes: registers}

operations:
  list:
    - name: mport-get
      doc: Get one mport, or dump them.
      attribute-set: mport
      do:
        request: &mport-request
          attributes: [index]
        reply: &mport-reply
          attributes:
            - index
            - name
            - identity
            - id
            - id-bits
            - mailbox
            - mailbox-open
            - link-up
            - endpoints
            - tx-messages
            - tx-frames
            - rx-messages
            - rx-frames
            - nudges
            - reopens
            - drops
            - features
            - grants
            - rx-interrupts
            - rx-idle-interrupts
            - rx-polled
            - port-writes
            - events
            - events-dropped
            - mailbox-taken
      dump:
        request: *mport-request
        reply: *mport-reply

    - name: mport-set
      doc: |
        Give an mport its id, which also enables its port, or choose its
        mailbox. Neither can change while a file on the mport has rings. Grant
        the direct path to a user, or revoke it. Needs CAP_SYS_RAWIO.
      attribute-set: mport
      do:
        request:
          attributes: [index, id, mailbox, grant, revoke]

    - name: endpoint-get
      doc: Get one endpoint, or dump them.
      attribute-set: endpoint
      do:
        request: &endpoint-request
          attributes: [mport, number]
        reply: &endpoint-reply
          attributes: [mport, number, pid, uid, pool-size, channels, drops]
      dump:
        request: *endpoint-request
        reply: *endpoint-reply

    - name: channel-get
      doc: |
        Get one channel, or dump them. Without a peer, it gets the first of
        that name.
      attribute-set: channel
      do:
        request: &channel-request
          attributes: [mport, name, peer]
        reply: &channel-reply
          attributes:
            - mport
            - name
            - peer
            - endpoint
            - pid
            - state
            - path
            - window
            - credit
            - retransmits
            - tx-frames
            - tx-bytes
            - rx-frames
            - rx-bytes
            - path-reason
            - receive-path
            - stored
      dump:
        request: *channel-request
        reply: *channel-reply

    - name: snapshot-get
      doc: |
        Read a port's registers, and change none. This and all that follow need
        CAP_SYS_RAWIO.
      attribute-set: link
      do:
        request: &site-request
          attributes: [mport, site]
        reply:
          attributes: [site, time, registers]

    - name: rates-set
      doc: Write any of the three registers, and read them all back.
      attribute-set: link
      do:
        request:
          attributes: [mport, site, rate-enable, rate, thresholds]
        reply:
          attributes: [site, rate-enable, rate, thresholds]

    - name: watch-set
      doc: Watch a port, or change its interval.
      attribute-set: link
      do:
        request:
          attributes: [mport, site, interval]

    - name: watch-del
      doc: Undo that. The mport's own port returns to the default interval.
      attribute-set: link
      do:
        request: *site-request

    - name: event-get
      doc: Get one event of the history, or dump them, oldest first.
      attribute-set: link
      do:
        request: &event-request
          attributes: [mport, sequence]
        reply: &event-reply
          attributes:
            - mport
            - site
            - sequence
            - dropped
            - causes
            - flags
            - port-write
            - time
            - registers
      dump:
        request: *event-request
        reply: *event-reply

    - name: event-ntf
      doc: An event, as it happens.
      notify: event-get
      mcgrp: events

mcast-groups:
  list:
    # Joining needs CAP_NET_ADMIN.
    - name: events
