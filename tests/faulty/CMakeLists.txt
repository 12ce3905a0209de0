rf_add_target(faulty FIXTURE SUMMARY "one small fault, chosen by $FAULT" SOURCES faulty.c statics.cc)
rf_add_unit_test(leaky SOURCES leaky_test.c UNLISTED)
