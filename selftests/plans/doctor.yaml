# SPDX-License-Identifier: MIT
# A patient: both kinds of mport, two kinds of DSP, an FPGA and two switches.
#
#   host --+             +-- pe1
#   pe2 ---+-- sw0--sw1 -+-- dsp1
#   dsp0 --+             +-- fpga0
version: 1
id-bits: 8
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: pe1, part: tsi721, id: 1}
  - {name: pe2, part: mpc8548, id: 2}
  - {name: dsp0, part: msc8251, id: 0x10}
  - {name: dsp1, part: c6472, id: 0x11}
  - {name: fpga0, part: fpga, id: 0x20}
  - {name: sw0, part: cps1848}
  - {name: sw1, part: cps1848}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [pe2/0, sw0/1], gbaud: 3.125}
  - {ends: [dsp0/0, sw0/2], gbaud: 3.125}
  - {ends: [sw0/3, sw1/0]}
  - {ends: [pe1/0, sw1/1]}
  - {ends: [dsp1/0, sw1/2], lanes: 1, gbaud: 3.125}
  - {ends: [fpga0/0, sw1/3]}
