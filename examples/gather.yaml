# SPDX-License-Identifier: MIT
# Two FPGA cards, and a computer whose stream is bonded over two links and a spare.
version: 1
nodes:
  - {name: host, part: tsi721, id: 0, role: host, board: recorder}
  - {name: host1, part: tsi721, id: 1, board: recorder}
  - {name: host2, part: tsi721, id: 2, board: recorder}
  - {name: pe0, part: tsi721, id: 8, board: beamformer}
  - {name: pe1, part: tsi721, id: 9, board: beamformer}
  - {name: pe2, part: tsi721, id: 10, board: beamformer}
  - {name: fpga0, part: fpga, id: 0x20}
  - {name: fpga1, part: fpga, id: 0x21}
  - {name: sw0, part: cps1848}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [host1/0, sw0/1]}
  - {ends: [host2/0, sw0/2]}
  - {ends: [pe0/0, sw0/3]}
  - {ends: [pe1/0, sw0/4]}
  - {ends: [pe2/0, sw0/5]}
  - {ends: [fpga0/0, sw0/6]}
  - {ends: [fpga1/0, sw0/7], lanes: 1}
gather:
  - {name: adc0, card: 1, from: fpga0, address: 0x20000000, size: 0x40000, status: 0x20100000, doorbell: 0x2001, credit: 0x2000}
  # This card cannot take credit, so the host can only detect an overrun.
  - {name: adc1, card: 2, from: fpga1, address: 0x20040000, size: 0x40000, status: 0x20100080, doorbell: 0x2002}
  - name: beams
    card: 3
    from: pe0
    address: 0x20080000
    size: 0x40000
    doorbell: 0x2003
    credit: 0x30000000
    bond:
      - {from: pe1, to: host1}
      - {from: pe2, to: host2, spare: true}
