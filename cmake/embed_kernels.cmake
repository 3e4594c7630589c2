# Writes OUTPUT, a C++ source that defines kernel_files() from the files in FOLDER named by NAMES.
# Run it with `cmake -P`.
set(entries "")
foreach(name IN LISTS NAMES)
  file(READ "${FOLDER}/${name}" text)
  string(APPEND entries "{\"${name}\", R\"cutwater(${text})cutwater\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"array/codegen/kernel_files.hpp\"
std::span<const cutwater::compiler::Header> cutwater::detail::kernel_files() {
static constexpr compiler::Header files[] = {\n${entries}};
return files;
}\n")
