/* SPDX-License-Identifier: MIT */
#ifndef VM_INIT_H
#define VM_INIT_H

#include <stdbool.h>

/* The host describes the run in this directory, one list per file. */
#define JOB "/run/riovc/job/"

/* util.c */
_Noreturn void stop_guest(void);
_Noreturn void fail(const char *action, const char *object);
int must_open(const char *path, int flags);
char **read_list(const char *path);
void write_file(const char *path, const char *text);
bool copy_stream(int from, int to);

/* mounts.c */
void mount_kernel_filesystems(void);
void enter_host_root(void);

/* modules.c */
void load_modules(const char *list);
void create_fabric(void);
void scan_for_leaks(void);

/* ports.c */
struct ports {
	int stream[3]; /* indexed by the command's descriptor */
	int status;
};

void open_ports(struct ports *ports);

/* command.c */
int run_command(const struct ports *ports);

#endif
