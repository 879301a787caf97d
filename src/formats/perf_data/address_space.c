#include "formats/perf_data/address_space.h"

// The index of the first region that ends after `address`.
static size_t first_after(const AddressSpace *space, uint64_t address) {
  const Region *regions = BUFFER_ITEMS(Region, &space->regions);
  size_t low = 0;
  for (size_t high = BUFFER_COUNT(Region, &space->regions); low < high;) {
    size_t middle = low + (high - low) / 2;
    if (regions[middle].end <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

const Region *address_space_find(const AddressSpace *space, uint64_t address) {
  size_t index = first_after(space, address);
  if (index == BUFFER_COUNT(Region, &space->regions)) return NULL;
  const Region *region = BUFFER_ITEMS(Region, &space->regions) + index;
  return region->start <= address ? region : NULL;
}

bool address_space_map(AddressSpace *space, Region region, Error *error) {
  assert(region.start < region.end);
  // The new region, and what is left on either side of those that it overlaps.
  Region pieces[3];
  if (!buffer_reserve(&space->regions, sizeof pieces)) return FAIL_MEMORY(error);
  Region *regions = BUFFER_ITEMS(Region, &space->regions);
  size_t count = BUFFER_COUNT(Region, &space->regions);
  size_t first = first_after(space, region.start);
  size_t end = first;
  while (end < count && regions[end].start < region.end) end++;

  size_t piece_count = 0;
  if (first < end && regions[first].start < region.start) {
    pieces[piece_count] = regions[first];
    pieces[piece_count++].end = region.start;
  }
  pieces[piece_count++] = region;
  if (first < end && regions[end - 1].end > region.end) {
    const Region *last = &regions[end - 1];
    pieces[piece_count++] =
        (Region){region.end, last->end, region_offset_of(last, region.end), last->module};
  }
  memmove(regions + first + piece_count, regions + end, (count - end) * sizeof(Region));
  memcpy(regions + first, pieces, piece_count * sizeof(Region));
  space->regions.size = (first + piece_count + count - end) * sizeof(Region);
  return true;
}

bool address_space_copy(AddressSpace *to, const AddressSpace *from, Error *error) {
  to->regions.size = 0;
  to->version = from->version;
  return buffer_add(&to->regions, buffer_text(&from->regions)) || FAIL_MEMORY(error);
}

void address_space_free(AddressSpace *space) {
  buffer_free(&space->regions);
  space->version = 0;
}
