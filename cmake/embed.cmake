# Writes OUTPUT, a C++ file whose function leeward::models::NAME returns the bytes of INPUT.
file(READ "${INPUT}" hex HEX)
file(SIZE "${INPUT}" size)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
file(WRITE "${OUTPUT}" "#include \"models/embedded.h\"
std::string_view leeward::models::${NAME}() { return {\"${escaped}\", ${size}}; }
")
