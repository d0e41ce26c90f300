// SPDX-License-Identifier: MIT
/* A Graphviz picture. Nodes go by number, so a name is only ever a label. */
#include <stdlib.h>

#include "tools/common/message.h"
#include "tools/rioctl/fabric_draw_formats.h"

#define COLOUR_GOOD "forestgreen"
#define COLOUR_POOR "darkorange"
#define COLOUR_BAD "red"

/* Even in quotes, Graphviz expands \N and its like, and HTML's entities. */
static void print_label_text(const char *text)
{
	char *escaped = escape_text(text, true);

	for (const char *at = escaped; *at; at++) {
		if (*at == '"' || *at == '\\')
			putchar('\\');
		putchar(*at);
		if (*at == '&')
			fputs("amp;", stdout);
	}
	free(escaped);
}

static void print_device(const struct drawing *drawing, u32 index)
{
	const struct riovc_device *device = riovc_fabric_device(drawing->fabric,
								index);
	const bool is_switch = device->flags & RIOVC_DEVICE_SWITCH;
	char *remarks = draw_remarks(device);
	char *id = draw_id(drawing, device);

	printf("\tn%u [label=\"", index);
	print_label_text(device->name);
	printf("\\n%s", device->part);
	if (!is_switch)
		printf(" %s", id);
	if (remarks)
		printf("\\n%s", remarks);
	printf("\", shape=%s", is_switch ? "box" : "ellipse");
	if (!index)
		fputs(", peripheries=2", stdout);
	if (device->flags & (RIOVC_DEVICE_DUPLICATE | RIOVC_DEVICE_UNEXPLORED))
		fputs(", color=" COLOUR_BAD, stdout);
	puts("];");
	free(remarks);
	free(id);
}

static const char *colour_of(const struct drawn_link *link)
{
	if (link->silent || link->state < RIOVC_LINK_MAINTENANCE_ONLY)
		return COLOUR_BAD;
	return link->state == RIOVC_LINK_OK ? COLOUR_GOOD : COLOUR_POOR;
}

static void print_link(const struct drawn_link *link, u32 index)
{
	char *label = draw_speed(link);

	/* For those who cannot tell the colours apart. */
	if (link->state != RIOVC_LINK_OK)
		append(&label, "%s%s", label ? "\\n" : "",
		       riovc_link_state_name(link->state));
	if (link->far) {
		printf("\tn%u -- n%u [headlabel=%u", link->near_index,
		       link->far_index, link->far_port);
	} else {
		printf("\tx%u [label=\"%s\", shape=plaintext];\n", index,
		       draw_stranger(link));
		printf("\tn%u -- x%u [style=dashed", link->near_index, index);
	}
	printf(", taillabel=%u, label=\"%s\", color=%s];\n", link->near_port,
	       label ?: "", colour_of(link));
	free(label);
}

int draw_dot(const struct drawing *drawing)
{
	puts("graph fabric {\n\trankdir=LR;\n\tedge [fontsize=10, penwidth=2];");
	for (u32 i = 0; i < drawing->device_count; i++)
		print_device(drawing, i);
	for (u32 i = 0; i < drawing->link_count; i++)
		print_link(&drawing->links[i], i);
	puts("}");
	return STATUS_DONE;
}
