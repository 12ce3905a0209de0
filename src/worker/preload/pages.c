// A fork copies the page tables of a file's mapping only if some page of it has been written.
// Otherwise each run faults all of its code in again, which is a quarter of a short run's faults.
#include "worker/preload/pages.h"

#include <link.h>
#include <stdbool.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_BYTES = 2 << 20 };  // beyond this, copying costs more than the few faults

static void keep_mapped(uintptr_t begin, uintptr_t end, int protection) {
  size_t page_bytes = (size_t)getpagesize();
  begin -= begin % page_bytes;
  if (mprotect((void *)begin, end - begin, protection | PROT_WRITE) != 0) return;
  volatile char *first = (char *)begin;
  *first = *first;
  mprotect((void *)begin, end - begin, protection);
  for (uintptr_t at = begin; at < end; at += page_bytes) (void)*(volatile char *)at;
}

static int keep_module(struct dl_phdr_info *module, size_t size, void *unused) {
  (void)size;
  (void)unused;
  if (module->dlpi_addr == getauxval(AT_SYSINFO_EHDR)) return 0;  // the kernel's own
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    bool is_code = segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X);
    if (!is_code || segment->p_filesz > LARGEST_BYTES) continue;
    uintptr_t begin = module->dlpi_addr + segment->p_vaddr;
    keep_mapped(begin, begin + segment->p_filesz, PROT_READ | PROT_EXEC);
  }
  return 0;
}

void rf_keep_code_mapped(void) {
  dl_iterate_phdr(keep_module, NULL);
}
