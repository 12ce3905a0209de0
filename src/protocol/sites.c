#include "protocol/sites.h"

uint32_t rf_sites_add(rf_sites *sites, uint64_t id, uint32_t kind) {
  uint32_t index = 0;
  while (index < sites->count && sites->items[index].id != id) index++;
  if (index == sites->count && index != RF_NO_SITE) {
    sites->items[sites->count++] = (rf_site){.id = id, .kind = kind};
  }
  return index;
}

void rf_sites_merge(rf_sites *sum, const rf_sites *added) {
  for (const rf_site *site = added->items; site < added->items + added->count; site++) {
    uint32_t index = rf_sites_add(sum, site->id, site->kind % RF_CHOICE_KINDS);
    if (index != RF_NO_SITE) sum->items[index].struck += site->struck;
  }
}
