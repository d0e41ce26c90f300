# SPDX-License-Identifier: MIT
# Each of four mports registers ten devices, which is more than one batch of claims.
version: 1
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - {name: pe2, part: mpc8548, id: 2}
  - {name: pe3, part: mpc8548, id: 3}
  - {name: dsp0, part: c6472, id: 4}
  - {name: dsp1, part: c6472, id: 5}
  - {name: dsp2, part: c6472, id: 6}
  - {name: dsp3, part: c6472, id: 7}
  - {name: dsp4, part: c6472, id: 8}
  - {name: sw0, part: cps1848}
  - {name: sw1, part: tsi578}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [sw0/1, sw1/0], gbaud: 3.125}
  - {ends: [pe1/0, sw1/1], gbaud: 3.125}
  - {ends: [pe2/0, sw0/2], gbaud: 3.125}
  - {ends: [pe3/0, sw1/3], gbaud: 3.125}
  - {ends: [dsp0/0, sw0/4], lanes: 1, gbaud: 3.125}
  - {ends: [dsp1/0, sw0/5], lanes: 1, gbaud: 3.125}
  - {ends: [dsp2/0, sw0/6], lanes: 1, gbaud: 3.125}
  - {ends: [dsp3/0, sw1/7], lanes: 1, gbaud: 3.125}
  - {ends: [dsp4/0, sw1/8], lanes: 1, gbaud: 3.125}
