/* The operations of a wide program, with the C that each becomes. device/cpu/wide/lanes.h defines what that C calls.
 *
 * X(name, the type of its result, traits, the text where all lanes agree, the text where they differ)
 *
 * One with no first text is always taken to differ, and one with no second text has the first for both. In a text, $0
 * to $2 are operands as wide as the result, and %0 to %2 are operands as they are. $T, $F, $I and $U are the result's
 * type and the float, signed and unsigned types of its width. print_field has the other letters. */
#ifndef WIDEN_OPERATIONS_H
#define WIDEN_OPERATIONS_H

enum {
    IS_INLINE = 1,  /* it is the same throughout the kernel, so it is written out where it is used */
    IS_UNSAFE = 2,  /* it must not run when no lane is active */
    HAS_EFFECT = 4, /* so it stays, though nothing uses its result */
    IS_CALL = IS_UNSAFE | HAS_EFFECT,
};

/* clang-format off */
#define COMPARISON(X, name, text) X(name, BOOL, 0, text, "MASK(" text ")")
#define OPERATIONS(X) \
    X(UNDEFINED, GIVEN, IS_INLINE, "($T)0", NULL) \
    X(CONSTANT, GIVEN, IS_INLINE, "$b", NULL) \
    X(ARGUMENTS, ADDRESS, IS_INLINE, "arguments", NULL) \
    X(PARAMETERS, ADDRESS, IS_INLINE, "parameters", NULL) \
    X(SHARED, ADDRESS, IS_INLINE, "(shared + $b)", NULL) \
    X(FIXED_LOAD, GIVEN, IS_INLINE, "*(const $T *)(%0 + $b)", NULL) \
    X(FIRST_X, U32, IS_INLINE, "x", NULL) \
    X(FIRST_Y, U32, IS_INLINE, "y", NULL) \
    X(LANE, U32, IS_INLINE, NULL, "LANE_NUMBERS") \
    X(FIRST_MASK, BOOL, IS_INLINE, NULL, "active") \
    \
    X(ADD, FIRST, 0, "$0 + $1", NULL) \
    X(SUBTRACT, FIRST, 0, "$0 - $1", NULL) \
    X(MULTIPLY, FIRST, 0, "$0 * $1", NULL) \
    X(DIVIDE, FIRST, 0, "$0 / $1", NULL) \
    X(DIVIDE_UNSIGNED, U32, IS_UNSAFE, "$0 / $1", "wide_quotient($0, $1)") \
    X(NEGATE, FIRST, 0, "-$0", NULL) \
    X(AND, FIRST, 0, "$0 & $1", NULL) \
    X(OR, FIRST, 0, "$0 | $1", NULL) \
    X(XOR, FIRST, 0, "$0 ^ $1", NULL) \
    X(NOT, BOOL, 0, "!$0", NULL) \
    X(SHIFT_LEFT, U32, 0, "$0 << ($1 & 31u)", NULL) \
    X(SHIFT_RIGHT, U32, 0, "$0 >> ($1 & 31u)", NULL) \
    X(REVERSE_BITS, U32, 0, "__builtin_elementwise_bitreverse($0)", NULL) \
    X(LEADING_ZEROS, U32, 0, "__builtin_elementwise_clzg($0, ($U)32u)", NULL) \
    COMPARISON(X, EQUAL, "$0 == $1") \
    COMPARISON(X, UNEQUAL, "$0 != $1") \
    COMPARISON(X, LESS, "$0 < $1") \
    COMPARISON(X, AT_MOST, "$0 <= $1") \
    COMPARISON(X, LESS_SIGNED, "($I)$0 < ($I)$1") \
    X(SELECT, SECOND, 0, "%0 ? $1 : $2", NULL) \
    X(MIN, FIRST, 0, "$0 < $1 ? $0 : $1", NULL) \
    X(MAX, FIRST, 0, "$0 > $1 ? $0 : $1", NULL) \
    X(ABS, F32, 0, "__builtin_elementwise_abs($0)", NULL) \
    X(FLOOR, F32, 0, "__builtin_elementwise_floor($0)", NULL) \
    X(SQRT, F32, 0, "__builtin_elementwise_sqrt($0)", NULL) \
    X(EXP, F32, 0, "expf($0)", "wide_exp($0)") \
    X(EXP2, F32, 0, "exp2f($0)", "wide_exp2($0)") \
    X(LOG, F32, 0, "logf($0)", "wide_log($0)") \
    X(LOG2, F32, 0, "log2f($0)", "wide_log2($0)") \
    X(POW, F32, 0, "powf($0, $1)", "wide_pow($0, $1)") \
    X(SIN, F32, 0, "sinf($0)", "wide_sin($0)") \
    X(COS, F32, 0, "cosf($0)", "wide_cos($0)") \
    X(BITCAST, GIVEN, 0, "__builtin_bit_cast($T, $0)", NULL) \
    X(FROM_UNSIGNED, F32, 0, "($F)$0", "__builtin_convertvector($0, $F)") \
    X(FROM_SIGNED, F32, 0, "($F)($I)$0", "__builtin_convertvector(($I)$0, $F)") \
    X(TO_UNSIGNED, U32, 0, "($U)$0", "wide_to_unsigned($0)") \
    X(TO_SIGNED, U32, 0, "($U)($I)$0", "($U)INTRINSIC(cvttps_epi32)($0)") \
    X(TO_HALF, U32, 0, "($U)_cvtss_sh($0, 0)", "wide_to_half($0)") \
    X(FROM_HALF, F32, 0, "_cvtsh_ss((uint16_t)($0 >> %1))", "wide_from_half($0, %1)") \
    \
    /* Memory: an address, an index that counts in `scale` bytes, and `bits` bytes more. */ \
    X(LOAD, GIVEN, IS_UNSAFE, "*(const $T *)(%0 + $b + (size_t)%1 * $s)", NULL) \
    X(LOAD_ROW, ROW, IS_UNSAFE, NULL, "WIDE_LOAD($r, %0 + $b + $o, $1, $s, $m)") \
    X(COMPONENT, U32, 0, NULL, "%0.$c") \
    X(STORE, VOID, IS_CALL, NULL, "wide_store$n(%0 + $b, $1, $s, $m$w)") \
    X(PREFETCH, VOID, IS_CALL, NULL, "wide_prefetch(%0 + $b, $1, $s, $m)") \
    X(ATOMIC_ADD, U32, IS_CALL, NULL, "wide_atomic_add(%0 + $b, $1, $s, $m, $2)") \
    X(ATOMIC_MAX, U32, IS_CALL, NULL, "wide_atomic_max(%0 + $b, $1, $s, $m, $2)") \
    X(DEVICE_QUERY, ROW, IS_UNSAFE, NULL, "$f($m$a)") \
    X(DEVICE_CALL, VOID, IS_CALL, NULL, "$f($m$a)") \
    \
    /* Control. What follows a GUARD or a LOOP lies within it for as long as nodes name it as their scope. */ \
    X(MARKER, VOID, 0, "", NULL) \
    X(GUARD, VOID, 0, "if (%0)", "if (BITS(%0))") \
    X(LOOP, VOID, IS_UNSAFE, "for (;;)", NULL) \
    X(CONTINUE, VOID, IS_UNSAFE, "continue", NULL) \
    X(VARIABLE, GIVEN, 0, "$0", NULL) \
    X(COPY, FIRST, 0, "$0", NULL) \
    X(ASSIGN, VOID, 0, "%0 = $1", NULL) \
    X(ASSIGN_MASKED, VOID, 0, NULL, "%0 = %2 ? $1 : %0") \
    X(ASSIGN_OR, VOID, 0, NULL, "%0 = %0 | %1")
/* clang-format on */

#define DECLARE_OPERATION(name, ...) OP_##name,
typedef enum { OPERATIONS(DECLARE_OPERATION) OPERATION_COUNT } Operation;

#endif
