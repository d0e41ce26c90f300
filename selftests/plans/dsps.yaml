# SPDX-License-Identifier: MIT
# DSPs behind DSPs:
#
#   host -- sw0 -- c0 -- c1 -- c2
#           | |
#           | r0 -- r1 -- r2
#           |              |
#           +-- r5 -- r4 -- r3
version: 1
nodes:
  - {name: host, part: tsi721, id: 0, role: host}
  - {name: sw0, part: cps1848}
  - {name: c0, part: c6472, id: 0x10}
  - {name: c1, part: c6678, id: 0x11}
  - {name: c2, part: c6472, id: 0x12}
  - {name: r0, part: c6472, id: 0x20}
  - {name: r1, part: c6472, id: 0x21}
  - {name: r2, part: c6472, id: 0x22}
  - {name: r3, part: c6472, id: 0x23}
  - {name: r4, part: c6472, id: 0x24}
  - {name: r5, part: c6472, id: 0x25}
links:
  - {ends: [host/0, sw0/0]}
  - {ends: [sw0/1, c0/0]}
  - {ends: [c0/1, c1/0]}
  - {ends: [c1/1, c2/0]}
  - {ends: [sw0/2, r0/0]}
  - {ends: [r0/1, r1/0]}
  - {ends: [r1/1, r2/0]}
  - {ends: [r2/1, r3/0]}
  - {ends: [r3/1, r4/0]}
  - {ends: [r4/1, r5/0]}
  - {ends: [r5/1, sw0/3]}
multicast:
  - name: sync
    id: 0x80
    from: host
    members: [c0, c2, r0, r2, r3, r5]
    address: 0x10800000
    size: 0x1000
