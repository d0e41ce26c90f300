# SPDX-License-Identifier: MIT
# A HOST, three PEs and a DSP on two switches, with a channel across them:
#
#   host --+               +-- pe1
#          +-- sw0 -- sw1 -+-- pe3
#   pe2 ---+               +-- dsp0
version: 1
id-bits: 8
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - {name: pe2, part: mpc8548, id: 2}
  - {name: pe3, part: tsi721, id: 3}
  - {name: dsp0, part: c6472, id: 0x10}
  - {name: sw0, part: cps1848}
  - {name: sw1, part: cps1848}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [pe2/0, sw0/2], gbaud: 3.125}
  - {ends: [sw0/4, sw1/0]}
  - {ends: [pe1/0, sw1/1]}
  - {ends: [pe3/0, sw1/2]}
  - {ends: [dsp0/0, sw1/3], lanes: 1, gbaud: 3.125}
channels:
  - {name: Range, ends: [pe1, pe2], window: 32}
