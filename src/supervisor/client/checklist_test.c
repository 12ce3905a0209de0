#include "supervisor/client/checklist.h"

#include <criterion/criterion.h>

#include "base/util.h"

TestSuite(checklist, .timeout = 60);

static rf_client_settings settings_for(const rf_protocol *protocol, bool with_all) {
  rf_client_settings settings = RF_CLIENT_DEFAULTS;
  RF_SET_TEXT(settings.protocol, protocol->name);
  settings.close_early = settings.fetch_again = with_all;
  return settings;
}

Test(checklist, it_fits_a_default_search_and_puts_what_real_servers_do_first) {
  for (const rf_protocol *each = rf_protocols; each->name != NULL; each++) {
    rf_client_settings settings = settings_for(each, true);
    rf_checklist list = rf_checklist_make(&settings);
    cr_expect(list.count > 30 && list.count <= 100, "\"%s\" has %zu", each->name, list.count);
    cr_expect_eq(list.scenes[0].draws.count, 0);
    for (size_t i = 1; i < list.count; i++) {
      cr_expect_geq(rf_scene_is_far_fetched(&list.scenes[i]),
                    rf_scene_is_far_fetched(&list.scenes[i - 1]));
    }
    cr_expect_eq(rf_scene_is_far_fetched(&list.scenes[list.count - 1]), each != rf_protocols);
    free(list.scenes);
  }
}

Test(checklist, every_scenario_comes_back_from_its_draws_and_keeps_to_the_options) {
  for (const rf_protocol *each = rf_protocols; each->name != NULL; each++) {
    rf_client_settings settings = settings_for(each, false);
    rf_checklist list = rf_checklist_make(&settings);
    for (uint64_t run = 1; run <= 600; run++) {
      rf_scene scene = rf_scene_for_run(&list, run, 1, &settings);
      rf_scene again = rf_scene_named(&scene.draws, &settings);
      cr_assert(rf_scenes_are_same(&scene, &again) && scene.draws.count < RF_SCENE_MAX_DRAWS);
      cr_assert(scene.close_after == 0 && !scene.fetch_again);
      cr_assert(scene.plan.polls == 0 || rf_protocol_has(each, RF_HAS_SESSIONS));
    }
    free(list.scenes);
  }
}
