# SPDX-License-Identifier: MIT
# Two boards and one cable.
version: 1
id-bits: 8
nodes:
  - {name: a, part: tsi721, id: 1}
  - {name: b, part: mpc8548, id: 2}
links:
  - {ends: [a/0, b/0], gbaud: 3.125}
