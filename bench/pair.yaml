# SPDX-License-Identifier: MIT
# The fabric of the mbox rows: two Tsi721 boards on one cable.
version: 1
id-bits: 8
nodes:
  - {name: near, part: tsi721, id: 0, role: host}
  - {name: far, part: tsi721, id: 1}
links:
  - {ends: [near/0, far/0]}
