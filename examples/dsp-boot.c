// SPDX-License-Identifier: MIT
/*
 * `dsp-boot MPORT DSP_ID IMAGE`: put a bare image into the L2 RAM of a C6472's
 * core 0, check it, and start that core. The load refuses an object file or a
 * hex file, from which `objcopy -O binary` makes such an image.
 */
#include <stdio.h>
#include <stdlib.h>

#include <riovc/raw.h>

#define RAM_ADDRESS 0x10800000
#define RAM_SIZE (608 << 10)
#define TIMEOUT_MS 60000

static char image[RAM_SIZE + 1];

static size_t read_image(const char *path)
{
	FILE *file = fopen(path, "rb");
	const size_t length = file ? fread(image, 1, sizeof(image), file) : 0;

	if (!file || ferror(file)) {
		perror(path);
		exit(1);
	}
	fclose(file);
	if (!length || length > RAM_SIZE) {
		fprintf(stderr, "%s: an image has 1 to %d bytes\n", path,
			RAM_SIZE);
		exit(1);
	}
	return length;
}

int main(int argc, char **argv)
{
	struct riovc_load_report report;
	struct riovc_raw *raw = NULL;
	char *rest = NULL;
	const long dsp = argc == 4 ? strtol(argv[2], &rest, 0) : -1;
	size_t length;
	int error;

	if (dsp < 0 || dsp > UINT16_MAX || rest == argv[2] || *rest)
		return fputs("usage: dsp-boot MPORT DSP_ID IMAGE\n", stderr), 1;
	length = read_image(argv[3]);

	error = riovc_raw_open(argv[1], &raw);
	if (!error) {
		/* The boot ROM waits for bit 0 of DOORBELL0. */
		error = riovc_raw_load(raw, (int)dsp, RAM_ADDRESS, image,
				       length, 0, riovc_ti_doorbell(0, 0),
				       &report, TIMEOUT_MS);
		printf("written: %s\nverified: %s\ndoorbell issued: %s\n",
		       riovc_step_name(report.written),
		       riovc_step_name(report.verified),
		       riovc_step_name(report.doorbell_issued));
	}
	if (error)
		fprintf(stderr, "dsp-boot: %s\n", riovc_last_error());
	riovc_raw_close(raw);
	return error ? 2 : 0;
}
