# SPDX-License-Identifier: MIT
# A plan of version 1, with every key. Every later release must read it, so never change it.
version: 1
id-bits: 8
health: production
nodes:
  - {name: host, part: tsi721, id: 0, role: host, board: recorder}
  - {name: host1, part: tsi721, id: 3, board: recorder, outbound-windows: false}
  - {name: pe1, part: tsi721, id: 1, board: source}
  - {name: pe3, part: tsi721, id: 4, board: source}
  - name: pe2
    part: mpc8548
    id: 2
    health:
      preset: production
      errors: [+delineation]
      tolerate: 10/s
      degraded: 10
      failed: 200
      cap: 4
      on-failed: stop
      link-timeout: 1ms
      response-timeout: 5ms
      retry-limit: 30
      logical-retry-limit: 40
      port-writes: here
      poll: 1s
      unconfirmed: true
  - {name: dsp0, part: c6472, id: 0x10, accept-all: true}
  - {name: fpga0, part: fpga, id: 0x20}
  - {name: sw0, part: cps1848, health: {preset: production, ttl: 10ms}, routes: [{first: 0x30, last: 0x31, port: 4}]}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [pe1/0, sw0/1], lanes: 2, gbaud: 2.5}
  - {ends: [pe2/0, sw0/2], lanes: 1, gbaud: 1.25}
  - {ends: [dsp0/0, sw0/3], lanes: 1, gbaud: 3.125}
  - {ends: [fpga0/0, sw0/4]}
  - {ends: [host1/0, sw0/5]}
  - {ends: [pe3/0, sw0/6]}
channels:
  - {name: range-data, ends: [pe1, pe2], window: 48}
multicast:
  - {name: ring, id: 0x80, from: host, members: [pe1, pe2], address: 0x80000000, size: 0x10000}
  - {name: sync, id: 0x81, from: host, members: [{node: pe1, address: 0x90000000, size: 0x1000}], address: 0x90000000, size: 0x1000}
groups:
  - {name: nav, members: [host, pe1, pe2], multicast: ring}
gather:
  - name: adc0
    card: 1
    from: pe1
    to: host
    address: 0x20000000
    size: 0x8000
    status: 0x20100000
    doorbell: 0x2001
    credit: 0x2000
    period-us: 5000
    host-card: 15
    bond:
      - {from: pe3, to: host1, spare: true}
