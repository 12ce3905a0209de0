rf_add_library(riffle_report LINK riffle_drive riffle_explain SOURCES
  fields.c html.c junit.c markdown.c markup.c merge.c shard.c wording.c)
