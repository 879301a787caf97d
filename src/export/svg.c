// Exports a flame graph as a self-contained SVG 1.1 image (https://www.w3.org/TR/SVG11/). It has no
// scripts: each box's values are in a <title>, which viewers show as a tooltip.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "analysis/flame.h"
#include "base/escape.h"
#include "export/export.h"

enum { MARGIN = 10, HEADER_HEIGHT = 52, ROW_HEIGHT = 17, LETTER_WIDTH = 7, TEXT_INSET = 3 };

typedef struct {
  const Flame *flame;
  const Box *zoomed;
  double scale;  // pixels per unit of weight
  Buffer *out;
} Drawing;

// Growth is orange and shrinkage blue, which colour-blind people can tell apart.
static void add_colour(const Drawing *drawing, const Box *box, Text name) {
  if (box->matches) {
    buffer_add(drawing->out, TEXT("#e6a1f0"));
  } else if (drawing->flame->profile.side_count > BASE) {
    Amount change = box->sides[NEW].total - box->sides[BASE].total;
    Amount larger = fmaxl(fabsl(box->sides[NEW].total), fabsl(box->sides[BASE].total));
    double strength = larger > 0 ? fmin(1, (double)(fabsl(change) / larger)) : 0;
    const int full[2][3] = {{86, 166, 233}, {245, 145, 50}};
    buffer_add_char(drawing->out, '#');
    for (int i = 0; i < 3; i++) {
      buffer_printf(drawing->out, "%02x", (int)(228 + strength * (full[change > 0][i] - 228)));
    }
  } else {
    unsigned hash = (unsigned)XXH3_64bits(name.data, name.size);
    buffer_printf(drawing->out, "#%02x%02x%02x", 235 + hash % 20, 150 + hash / 20 % 70,
                  70 + hash / 1400 % 50);
  }
}

static void add_tooltip(const Drawing *drawing, const Box *box, const Frame *frame) {
  const Profile *profile = &drawing->flame->profile;
  Buffer *out = drawing->out;
  buffer_add(out, TEXT("<title>"));
  escape_xml(out, frame->name);
  if (frame->file.size && buffer_add_char(out, '\n')) escape_xml(out, frame->file);
  if (frame->line) buffer_printf(out, ":%lld", (long long)frame->line);
  buffer_add_char(out, '\n');
  Amount total = box->sides[NEW].total;
  Amount whole = profile_tally(profile, NEW, 0).total;
  if (profile->is_estimated && box->depth) buffer_add(out, TEXT("estimated: "));
  profile_format_amount(profile, total, out);
  buffer_add_char(out, ' ');
  escape_xml(out, text_of(profile_metric(profile)->unit));
  if (whole != 0) buffer_printf(out, " (%.2f%%)", (double)(100 * total / whole));
  if (profile->side_count > BASE) {
    buffer_add(out, TEXT("\nbase "));
    profile_format_amount(profile, box->sides[BASE].total, out);
    buffer_add(out, total >= box->sides[BASE].total ? TEXT(", change +") : TEXT(", change "));
    profile_format_amount(profile, total - box->sides[BASE].total, out);
  }
  buffer_add(out, TEXT("</title>"));
}

// Returns the first `count` UTF-8 characters.
static Text text_start(Text text, size_t count) {
  size_t size = 0;
  for (; size < text.size; size++) {
    if ((text.data[size] & 0xC0) != 0x80 && !count--) break;
  }
  return (Text){text.data, size};
}

static void add_box(const Drawing *drawing, const Box *box, double x) {
  Buffer *out = drawing->out;
  Frame frame =
      box->item ? item_frame(&drawing->flame->tree.items, box->item) : (Frame){.name = TEXT("all")};
  double width = (double)box->weight * drawing->scale;
  unsigned y = HEADER_HEIGHT + (box->depth - drawing->zoomed->depth) * ROW_HEIGHT;
  buffer_add(out, TEXT("<g>"));
  add_tooltip(drawing, box, &frame);
  buffer_printf(out, "<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%d\" fill=\"", x, y,
                width > 2 ? width - 0.5 : width, ROW_HEIGHT - 1);
  add_colour(drawing, box, frame.name);
  buffer_add(out, TEXT("\"/>"));
  double letters = (width - 2 * TEXT_INSET) / LETTER_WIDTH;
  if (letters >= 3) {
    bool fits = text_start(frame.name, (size_t)letters).size == frame.name.size;
    buffer_printf(out, "<text x=\"%.1f\" y=\"%u\">", x + TEXT_INSET, y + ROW_HEIGHT - 5);
    escape_xml(out, fits ? frame.name : text_start(frame.name, (size_t)letters - 1));
    buffer_add(out, fits ? TEXT("</text>") : TEXT("&#8230;</text>"));
  }
  buffer_add(out, TEXT("</g>\n"));
}

static void add_header(const Export *export, const Profile *profile, uint32_t levels) {
  Buffer *out = &export->output->pending;
  long long width = export->analysis->selection->width + 2LL * MARGIN;
  unsigned height = HEADER_HEIGHT + levels * ROW_HEIGHT + MARGIN;
  buffer_printf(out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%lld\" height=\"%u\""
                " viewBox=\"0 0 %lld %u\" font-family=\"monospace\" font-size=\"11.5\">\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                "<text x=\"%d\" y=\"22\" font-size=\"16\" font-weight=\"bold\">",
                width, height, width, height, MARGIN);
  if (profile->is_estimated) buffer_add(out, TEXT("Estimated flame graph: "));
  escape_xml(out, text_of(export->title));
  buffer_printf(out, "</text>\n<text x=\"%d\" y=\"41\" fill=\"#555\">", MARGIN);
  escape_xml(out, buffer_text(export->note));
  buffer_add(out, TEXT("</text>\n"));
}

static bool draw(const Export *export, const Flame *flame) {
  const Box *zoomed = BUFFER_ITEMS(Box, &flame->boxes) + flame->zoomed;
  const Box *end = BUFFER_ITEMS(Box, &flame->boxes) + BUFFER_COUNT(Box, &flame->boxes);
  uint32_t levels = 1;
  for (const Box *box = zoomed; box < end; box++) {
    if (box->depth - zoomed->depth == levels) levels++;
  }
  Buffer memory = {0};
  if (!buffer_zero_extend(&memory, (levels + 1) * sizeof(double)))
    return FAIL_MEMORY(export->error);
  double *next_x = BUFFER_ITEMS(double, &memory);  // by level: where the next box starts

  profile_summary_text(&flame->profile, export->note);
  add_header(export, &flame->profile, levels);
  if (BUFFER_ITEMS(Box, &flame->boxes)->weight > 0) output_note_data(export->output);
  double width = (double)export->analysis->selection->width;
  Drawing drawing = {flame, zoomed, zoomed->weight > 0 ? width / (double)zoomed->weight : 0,
                     &export->output->pending};
  for (const Box *box = zoomed; box < end && output_flush_if_full(export->output, export->error);
       box++) {
    double *x = &next_x[box->depth - zoomed->depth];
    add_box(&drawing, box, MARGIN + *x);
    x[1] = *x;
    *x += (double)box->weight * drawing.scale;
  }
  buffer_add(drawing.out, TEXT("</svg>\n"));
  buffer_free(&memory);
  return !error_occurred(export->error);
}

bool export_svg(const Export *export) {
  Flame flame;
  bool ok = flame_build(&flame, export->analysis, export->error) && draw(export, &flame);
  flame_free(&flame);
  return ok;
}
