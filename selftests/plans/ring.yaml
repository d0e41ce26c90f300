# SPDX-License-Identifier: MIT
# Three kinds of switch in a ring, so that sw1-sw2 lies on no way from the host:
#
#   host -- sw0 -- sw1 -- pe1, dsp1
#            |      |
#   dsp0 ----+---- sw2 -- pe2
version: 1
health: production
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - name: pe2
    part: mpc8548
    id: 2
    health:
      preset: production
      errors: [+delineation, +Bad_Character]
      tolerate: 6/min
      on_failed: drop
      retry-limit: 30
  - {name: dsp0, part: c6472, id: 0x10}
  - {name: dsp1, part: msc8251, id: 0x11, health: bringup}
  - {name: sw0, part: cps1848}
  - {name: sw1, part: tsi578}
  - {name: sw2, part: rxs2448}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [sw0/1, sw1/0], gbaud: 3.125}
  - {ends: [sw0/2, sw2/5]}
  - {ends: [sw1/2, sw2/6], gbaud: 3.125}
  - {ends: [dsp0/0, sw0/3], lanes: 1, gbaud: 3.125}
  - {ends: [pe1/0, sw1/4], gbaud: 3.125}
  - {ends: [dsp1/1, sw1/6], gbaud: 3.125}
  - {ends: [pe2/0, sw2/1], gbaud: 3.125}
