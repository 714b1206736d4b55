# Writes a C file that lists the options of each part: FOLDER/option_table.c defines FOLDER_options.
function(list_option_tables output)
  list(FILTER ARGN INCLUDE REGEX "/option_table.c$")
  list(TRANSFORM ARGN REPLACE ".*/([a-z_]+)/option_table.c$" "\\1_options")
  list(JOIN ARGN "[], " declared)
  list(JOIN ARGN ", " listed)
  file(CONFIGURE OUTPUT ${output} CONTENT "#include \"base/options.h\"
extern const option_spec ${declared}[];
const option_spec *const option_tables[] = {${listed}, NULL};
")
endfunction()
