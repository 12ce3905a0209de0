rf_add_variants(riffle_check_download SOURCES consumer.c download.c storage.c tally.c workload.c
                USES riffle_chunk_rules LINK riffle_plan)
