# Turns disassembled SPIR-V modules into C assertions that each struct's members lie where the shaders expect them.
function once(line) {
    if (!(line in printed)) print line
    printed[line] = 1
}
BEGIN {
    print "#include \"device/cpu/prelude.h\"\n#include \"device/vulkan/tracer_data.h\"\n#include \"kernel_headers.h\""
    print "#include <stddef.h>"
}
/^; SPIR-V/ { split("", type_name); split("", member_name); split("", is_block) }
$1 == "OpName" { gsub(/"/, "", $3); type_name[$2] = $3 }
$1 == "OpMemberName" { gsub(/"/, "", $4); member_name[$2, $3] = $4 }
$1 == "OpDecorate" && $3 == "Block" { is_block[$2] = 1 }
$1 == "OpMemberDecorate" && $4 == "Offset" && !is_block[$2] {
    once(sprintf("static_assert(offsetof(%s, %s) == %s);", type_name[$2], member_name[$2, $3], $5))
}
$1 == "OpDecorate" && $3 == "ArrayStride" && sub(/^%_runtimearr_/, "%", $2) && ($2 in type_name) {
    once(sprintf("static_assert(sizeof(%s) == %s);", type_name[$2], $4))
}
