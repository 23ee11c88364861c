import { setOf } from "./statement";

/** Pragmas whose argument says what to look at. */
export const SQLITE_LOOKUPS = setOf(`
  collation_list compile_options database_list foreign_key_check foreign_key_list function_list index_info index_list
  index_xinfo integrity_check module_list pragma_list quick_check table_info table_list table_xinfo`);

/** Pragmas that only report when they are given no argument. */
export const SQLITE_SETTINGS = setOf(`
  application_id auto_vacuum busy_timeout cache_size data_version encoding foreign_keys freelist_count journal_mode
  page_count page_size query_only schema_version synchronous user_version`);

export const SQLITE_FUNCTIONS = setOf(`
  cast coalesce if ifnull iif likelihood likely nullif typeof unlikely

  abs acos acosh asin asinh atan atan2 atanh ceil ceiling cos cosh degrees exp floor ln log log10 log2 pi pow power radians
  random round sign sin sinh sqrt tan tanh trunc

  concat concat_ws format hex instr length lower ltrim octet_length printf quote randomblob replace rtrim soundex substr
  substring trim unhex unicode unistr upper zeroblob date julianday strftime timediff unixepoch

  avg count cume_dist dense_rank first_value group_concat lag last_value lead max median min nth_value ntile percent_rank
  percentile percentile_cont percentile_disc rank row_number string_agg sum total

  json json_array json_array_length json_each json_error_position json_extract json_group_array json_group_object
  json_insert json_object json_patch json_pretty json_quote json_remove json_replace json_set json_tree json_type
  json_valid jsonb jsonb_array jsonb_extract jsonb_group_array jsonb_group_object jsonb_insert jsonb_object jsonb_patch
  jsonb_remove jsonb_replace jsonb_set

  bm25 highlight matchinfo offsets snippet generate_series changes last_insert_rowid sqlite_source_id sqlite_version
  total_changes ${[...SQLITE_LOOKUPS].map((name) => `pragma_${name}`).join(" ")}`);
