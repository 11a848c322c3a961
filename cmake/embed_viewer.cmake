# Turns the files of viewer/ into the C definitions that src/export/page/assets.h declares.
#
#     cmake -DVIEWER=FOLDER -DOUTPUT=FILE.c -P embed_viewer.cmake
#
# The scripts are modules, so that tools can check them, but a page can load no file. They are
# joined into one module, main.js last, without their imports: top-level names must be unique.

function(define name hex)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND code "static const unsigned char ${name}_bytes[] = {${bytes}};\n"
         "const struct str ${name} = {(const char *)${name}_bytes, sizeof ${name}_bytes};\n")
  set(code "${code}" PARENT_SCOPE)
endfunction()

function(join result)
  foreach(path IN LISTS ARGN)
    file(READ "${path}" text)
    string(APPEND all "\n${text}")
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

file(GLOB styles "${VIEWER}/*.css")
file(GLOB scripts "${VIEWER}/*.js")
list(REMOVE_ITEM scripts "${VIEWER}/main.js")
join(style ${styles})
join(script ${scripts} "${VIEWER}/main.js")
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")

set(code "#include \"export/page/assets.h\"\n")
file(READ "${VIEWER}/page.html" hex HEX)
define(page_markup "${hex}")
foreach(part style script)
  string(HEX "${${part}}" hex)
  define(page_${part} "${hex}")
  string(SHA256 hex "${${part}}")
  define(page_${part}_digest "${hex}")
endforeach()
file(WRITE "${OUTPUT}" "${code}")
