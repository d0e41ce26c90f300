# SPDX-License-Identifier: MIT
# Eight FPGA cards, a source with a spare link, and one that takes no credit.
version: 1
nodes:
  - {name: host, part: tsi721, id: 0, role: host, board: recorder}
  - {name: host1, part: tsi721, id: 1, board: recorder}
  - {name: pe0, part: tsi721, id: 2, board: source}
  - {name: pe1, part: tsi721, id: 3, board: source}
  - {name: pe2, part: tsi721, id: 4}
  - {name: fpga0, part: fpga, id: 0x20}
  - {name: fpga1, part: fpga, id: 0x21}
  - {name: fpga2, part: fpga, id: 0x22}
  - {name: fpga3, part: fpga, id: 0x23}
  - {name: fpga4, part: fpga, id: 0x24}
  - {name: fpga5, part: fpga, id: 0x25}
  - {name: fpga6, part: fpga, id: 0x26}
  - {name: fpga7, part: fpga, id: 0x27}
  - {name: sw0, part: cps1848}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [host1/0, sw0/1]}
  - {ends: [pe0/0, sw0/2]}
  - {ends: [pe1/0, sw0/3]}
  - {ends: [pe2/0, sw0/4]}
  - {ends: [fpga0/0, sw0/8]}
  - {ends: [fpga1/0, sw0/9]}
  - {ends: [fpga2/0, sw0/10]}
  - {ends: [fpga3/0, sw0/11]}
  - {ends: [fpga4/0, sw0/12]}
  - {ends: [fpga5/0, sw0/13]}
  - {ends: [fpga6/0, sw0/14]}
  - {ends: [fpga7/0, sw0/15]}
gather:
  - &card
    name: adc0
    card: 0
    from: fpga0
    address: 0x20000000
    size: 0x8000
    status: 0x20100000
    doorbell: 0x2000
    credit: 0x2000
    host-card: 15
  - {<<: *card, name: adc1, card: 1, from: fpga1, address: 0x20008000, status: 0x20100080, doorbell: 0x2001}
  - {<<: *card, name: adc2, card: 2, from: fpga2, address: 0x20010000, status: 0x20100100, doorbell: 0x2002}
  - {<<: *card, name: adc3, card: 3, from: fpga3, address: 0x20018000, status: 0x20100180, doorbell: 0x2003}
  - {<<: *card, name: adc4, card: 4, from: fpga4, address: 0x20020000, status: 0x20100200, doorbell: 0x2004}
  - {<<: *card, name: adc5, card: 5, from: fpga5, address: 0x20028000, status: 0x20100280, doorbell: 0x2005}
  - {<<: *card, name: adc6, card: 6, from: fpga6, address: 0x20030000, status: 0x20100300, doorbell: 0x2006}
  - {<<: *card, name: adc7, card: 7, from: fpga7, address: 0x20038000, status: 0x20100380, doorbell: 0x2007}
  - name: bonded
    card: 8
    from: pe0
    address: 0x30000000
    size: 0x10000
    doorbell: 0x2008
    credit: 0x4000
    bond:
      - {from: pe1, to: host1, spare: true}
  - {name: blind, card: 9, from: pe2, address: 0x30020000, size: 0x10000, doorbell: 0x2009}
