# Writes OUTPUT, a C++ source that defines FUNCTION, as declared in HEADER, to give the files in FOLDER named by
# NAMES. Run it with `cmake -P`.
set(entries "")
foreach(name IN LISTS NAMES)
  file(READ "${FOLDER}/${name}" text)
  string(APPEND entries "{\"${name}\", R\"cutwater(${text})cutwater\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"${HEADER}\"
std::span<const cutwater::compiler::Header> cutwater::${FUNCTION}() {
static constexpr cutwater::compiler::Header files[] = {\n${entries}};
return files;
}\n")
