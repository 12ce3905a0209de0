#include "supervisor/process/libfuzzer.h"

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/files.h"

static char *seed_corpus(const rf_target *target, const rf_worker_settings *settings) {
  if (settings->corpus == NULL) return rf_format("%s/corpus", target->folder);
  const char *name = target->planted_in[0] != '\0' ? target->planted_in : target->name;
  return rf_format("%s/%s", settings->corpus, name);
}

char **rf_libfuzzer_arguments(const rf_target *target, const rf_worker_settings *settings,
                              uint64_t seed) {
  // The supervisor watches the time, names crashes and saves cases, so libFuzzer does none of it.
  static const char *const fixed[] = {"-timeout=0",
                                      "-detect_leaks=0",
                                      "-rss_limit_mb=8192",
                                      "-reload=0",
                                      "-verbosity=0",
                                      "-print_funcs=0",
                                      "-handle_segv=0",
                                      "-handle_bus=0",
                                      "-handle_abrt=0",
                                      "-handle_ill=0",
                                      "-handle_fpe=0",
                                      "-handle_int=0",
                                      "-handle_term=0",
                                      "-handle_xfsz=0",
                                      "-handle_usr1=0",
                                      "-handle_usr2=0",
                                      "-exact_artifact_path=/dev/null",
                                      "-purge_allocator_interval=-1",
                                      "-report_slow_units=1000000"};
  rf_words words = {0};
  for (size_t i = 0; i < RF_COUNT(fixed); i++) rf_add_word(&words, fixed[i]);
  rf_words_add(&words, rf_format("-seed=%u", (unsigned)(seed % 0x7ffffffe) + 1));  // 0 means any
  rf_words_add(&words, rf_format("-max_len=%d", target->is_parser ? 8192 : 16384));
  // libFuzzer writes to the first folder that it is given, and reads them all.
  if (settings->fresh) return words.items;
  rf_words_add(&words, rf_format("%s%s/%s/corpus", settings->out[0] == '-' ? "./" : "",
                                 settings->out, target->name));
  RF_SCOPED char *seeds = seed_corpus(target, settings);
  if (rf_is_folder(seeds)) rf_add_word(&words, seeds);
  return words.items;
}
