#!/bin/bash
# SPDX-License-Identifier: MIT
# riovc-test: host - --cpus 1
# The manual's commands that need a kernel.

exec selftests/docs/check --guest
