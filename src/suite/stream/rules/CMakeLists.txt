# One library holds all that rf_check_stream needs: these rules, and the scenario.
set(scenario arena.c chain.c consumer.c fake.c operator.c plan.c reach.c source.c workers.c)
list(TRANSFORM scenario PREPEND ../scenario/)
rf_add_variants(riffle_check_stream
                SOURCES bounds.c errors.c lifetime.c pulls.c sources.c terminals.c values.c words.c
                        ${scenario})
rf_add_unit_test(stream-rules SOURCES rules_test.c script_test.c USES riffle_check_stream SCHEDULER)

# The draws that `riffle explore` varies. A source fails in place of its end, at any length.
string(JOIN " " explored explore sources=2 source.*.values=2 source.*.fails=1 outer.fails=1
       extra-limit=1 consumer.extra-in-flight=1 consumer.blocks-in-callback=1 map.fails-at=2)
set_property(GLOBAL PROPERTY RIFFLE_STREAM_EXPLORED "${explored}")
