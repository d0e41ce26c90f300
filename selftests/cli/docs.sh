#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: unit
# The manual's commands run, its examples compile, and its links lead somewhere.

exec selftests/docs/check
