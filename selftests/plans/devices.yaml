# SPDX-License-Identifier: MIT
# Every kind of peer that the direct path meets, on one switch.
version: 1
id-bits: 8
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - {name: pe2, part: mpc8548, id: 2}
  - {name: pe3, part: tsi721, id: 3, outbound-windows: false}
  - {name: dsp0, part: c6472, id: 0x10}
  - {name: fpga0, part: fpga, id: 0x20}
  - {name: sw0, part: cps1848}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [pe1/0, sw0/1]}
  - {ends: [pe2/0, sw0/2], gbaud: 3.125}
  - {ends: [pe3/0, sw0/3]}
  - {ends: [dsp0/0, sw0/4], lanes: 1, gbaud: 3.125}
  - {ends: [fpga0/0, sw0/5]}
