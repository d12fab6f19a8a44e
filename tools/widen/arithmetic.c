/* Constants, composites, arithmetic and GLSL's built-in functions, with the meanings that math/lang_c.h gives them. */
#include "state.h"

#include <spirv/unified1/GLSL.std.450.h>

static Value quotient(Value a, Value b) {
    return is_constant(b) && node_at(b)->bits ? COMPUTE(DIVIDE, a, b) : COMPUTE(DIVIDE_UNSIGNED, a, b);
}

static Value clamped(Value x, Value low, Value high) { return COMPUTE(MIN, COMPUTE(MAX, x, low), high); }
static Value saturated(Value x) { return clamped(x, real(0), real(1)); }
static Value signed_min(Value a, Value b) { return COMPUTE(SELECT, COMPUTE(LESS_SIGNED, a, b), a, b); }
static Value signed_max(Value a, Value b) { return COMPUTE(SELECT, COMPUTE(LESS_SIGNED, a, b), b, a); }
static Value inverse_root(Value x) { return COMPUTE(DIVIDE, real(1), COMPUTE(SQRT, x)); }
static Value highest_bit(Value x) { return COMPUTE(SUBTRACT, integer(31), COMPUTE(LEADING_ZEROS, x)); }

static Value dot_product(u32 a, u32 b) {
    Value sum = COMPUTE(MULTIPLY, values_of(a)[0], values_of(b)[0]);
    for (u32 i = 1; i < state.ids[a].count; i++)
        sum = COMPUTE(ADD, sum, COMPUTE(MULTIPLY, values_of(a)[i], values_of(b)[i]));
    return sum;
}

static Value crossed(const Value *a, const Value *b, u32 i) {
    return COMPUTE(SUBTRACT, COMPUTE(MULTIPLY, a[(i + 1) % 3], b[(i + 2) % 3]),
                   COMPUTE(MULTIPLY, a[(i + 2) % 3], b[(i + 1) % 3]));
}

static Value smooth_step(Value low, Value high, Value x) {
    Value t = saturated(COMPUTE(DIVIDE, COMPUTE(SUBTRACT, x, low), COMPUTE(SUBTRACT, high, low)));
    return COMPUTE(MULTIPLY, COMPUTE(MULTIPLY, t, t), COMPUTE(SUBTRACT, real(3), COMPUTE(ADD, t, t)));
}

/* Of all a vector's components in one word, as half floats or as fractions. */
static Value packed(u32 id, bool as_halves) {
    u32 width = 32 / state.ids[id].count;
    Value word = integer(0), largest = real((f32)(NONE >> (32 - width)));
    for (u32 i = 0; i < state.ids[id].count; i++) {
        Value x = values_of(id)[i];
        Value field = as_halves
                          ? COMPUTE(TO_HALF, x)
                          : COMPUTE(TO_SIGNED, COMPUTE(ADD, COMPUTE(MULTIPLY, saturated(x), largest), real(0.5f)));
        word = COMPUTE(OR, word, COMPUTE(SHIFT_LEFT, field, integer(i * width)));
    }
    return word;
}

static Value unpacked_fraction(Value word, u32 i, u32 width) {
    u32 largest = (1u << width) - 1;
    Value field = COMPUTE(AND, COMPUTE(SHIFT_RIGHT, word, integer(i * width)), integer(largest));
    return COMPUTE(MULTIPLY, COMPUTE(FROM_SIGNED, field), real(1.0f / (f32)largest));
}

/* Component `i` of the operand that is word `word` of the instruction, if it has one. */
static Value operand(Instruction instruction, u32 word, u32 i) {
    return word < length_of(instruction) ? component_of(instruction[word], i) : 0;
}

static Value built_in_component(Instruction instruction, u32 i) {
    u32 first = instruction[5], last = instruction[length_of(instruction) - 1];
    Value a = operand(instruction, 5, i), b = operand(instruction, 6, i), c = operand(instruction, 7, i);
    switch (instruction[4]) {
    case GLSLstd450FAbs: return COMPUTE(ABS, a);
    case GLSLstd450Floor: return COMPUTE(FLOOR, a);
    case GLSLstd450Fract: return COMPUTE(SUBTRACT, a, COMPUTE(FLOOR, a));
    case GLSLstd450Sqrt: return COMPUTE(SQRT, a);
    case GLSLstd450InverseSqrt: return inverse_root(a);
    case GLSLstd450Exp: return COMPUTE(EXP, a);
    case GLSLstd450Exp2: return COMPUTE(EXP2, a);
    case GLSLstd450Log: return COMPUTE(LOG, a);
    case GLSLstd450Log2: return COMPUTE(LOG2, a);
    case GLSLstd450Pow: return COMPUTE(POW, a, b);
    case GLSLstd450Sin: return COMPUTE(SIN, a);
    case GLSLstd450Cos: return COMPUTE(COS, a);
    case GLSLstd450FMin:
    case GLSLstd450UMin: return COMPUTE(MIN, a, b);
    case GLSLstd450FMax:
    case GLSLstd450UMax: return COMPUTE(MAX, a, b);
    case GLSLstd450FClamp:
    case GLSLstd450UClamp: return clamped(a, b, c);
    case GLSLstd450SMin: return signed_min(a, b);
    case GLSLstd450SMax: return signed_max(a, b);
    case GLSLstd450SClamp: return signed_min(signed_max(a, b), c);
    case GLSLstd450FMix: return COMPUTE(ADD, a, COMPUTE(MULTIPLY, COMPUTE(SUBTRACT, b, a), c));
    case GLSLstd450SmoothStep: return smooth_step(a, b, c);
    case GLSLstd450FindILsb: return highest_bit(COMPUTE(AND, a, COMPUTE(NEGATE, a)));
    case GLSLstd450Length: return COMPUTE(SQRT, dot_product(first, first));
    case GLSLstd450Normalize: return COMPUTE(MULTIPLY, a, inverse_root(dot_product(first, first)));
    case GLSLstd450Cross: return crossed(values_of(first), values_of(last), i);
    case GLSLstd450Reflect:
        return COMPUTE(SUBTRACT, a, COMPUTE(MULTIPLY, b, COMPUTE(MULTIPLY, real(2), dot_product(first, last))));
    case GLSLstd450PackHalf2x16: return packed(first, true);
    case GLSLstd450PackUnorm2x16:
    case GLSLstd450PackUnorm4x8: return packed(first, false);
    case GLSLstd450UnpackHalf2x16: return COMPUTE(FROM_HALF, a, integer(16 * i));
    case GLSLstd450UnpackUnorm2x16: return unpacked_fraction(a, i, 16);
    case GLSLstd450UnpackUnorm4x8: return unpacked_fraction(a, i, 8);
    default: fail("GLSL.std.450's instruction %u is not supported.", instruction[4]);
    }
}

/* The instructions that are one operation on each component. OP_UNDEFINED for the rest. */
static Operation operation_of(SpvOp opcode) {
    static const Operation operations[] = {
        [SpvOpFAdd] = OP_ADD,
        [SpvOpIAdd] = OP_ADD,
        [SpvOpFSub] = OP_SUBTRACT,
        [SpvOpISub] = OP_SUBTRACT,
        [SpvOpFMul] = OP_MULTIPLY,
        [SpvOpIMul] = OP_MULTIPLY,
        [SpvOpVectorTimesScalar] = OP_MULTIPLY,
        [SpvOpFDiv] = OP_DIVIDE,
        [SpvOpFNegate] = OP_NEGATE,
        [SpvOpSNegate] = OP_NEGATE,
        [SpvOpBitwiseAnd] = OP_AND,
        [SpvOpLogicalAnd] = OP_AND,
        [SpvOpBitwiseOr] = OP_OR,
        [SpvOpLogicalOr] = OP_OR,
        [SpvOpBitwiseXor] = OP_XOR,
        [SpvOpLogicalNotEqual] = OP_XOR,
        [SpvOpLogicalNot] = OP_NOT,
        [SpvOpShiftLeftLogical] = OP_SHIFT_LEFT,
        [SpvOpShiftRightLogical] = OP_SHIFT_RIGHT,
        [SpvOpBitReverse] = OP_REVERSE_BITS,
        [SpvOpIEqual] = OP_EQUAL,
        [SpvOpFOrdEqual] = OP_EQUAL,
        [SpvOpINotEqual] = OP_UNEQUAL,
        [SpvOpFUnordNotEqual] = OP_UNEQUAL,
        [SpvOpULessThan] = OP_LESS,
        [SpvOpFOrdLessThan] = OP_LESS,
        [SpvOpULessThanEqual] = OP_AT_MOST,
        [SpvOpFOrdLessThanEqual] = OP_AT_MOST,
        [SpvOpSLessThan] = OP_LESS_SIGNED,
        [SpvOpSelect] = OP_SELECT,
        [SpvOpConvertUToF] = OP_FROM_UNSIGNED,
        [SpvOpConvertSToF] = OP_FROM_SIGNED,
        [SpvOpConvertFToU] = OP_TO_UNSIGNED,
        [SpvOpConvertFToS] = OP_TO_SIGNED,
    };
    return opcode < COUNT_OF(operations) ? operations[opcode] : OP_UNDEFINED;
}

static Value scalar_component(Instruction instruction, u32 i) {
    Value a = operand(instruction, 3, i), b = operand(instruction, 4, i), c = operand(instruction, 5, i);
    Operation operation = operation_of(opcode_of(instruction));
    if (operation != OP_UNDEFINED) return compute((Node){.operation = operation, .operands = {a, b, c}});
    switch (opcode_of(instruction)) {
    case SpvOpUGreaterThan:
    case SpvOpFOrdGreaterThan: return COMPUTE(LESS, b, a);
    case SpvOpUGreaterThanEqual:
    case SpvOpFOrdGreaterThanEqual: return COMPUTE(AT_MOST, b, a);
    case SpvOpSGreaterThan: return COMPUTE(LESS_SIGNED, b, a);
    case SpvOpSLessThanEqual: return COMPUTE(NOT, COMPUTE(LESS_SIGNED, b, a));
    case SpvOpSGreaterThanEqual: return COMPUTE(NOT, COMPUTE(LESS_SIGNED, a, b));
    case SpvOpLogicalEqual: return COMPUTE(NOT, COMPUTE(XOR, a, b));
    case SpvOpNot: return COMPUTE(XOR, a, integer(NONE));
    case SpvOpUDiv: return quotient(a, b);
    case SpvOpUMod: return COMPUTE(SUBTRACT, a, COMPUTE(MULTIPLY, quotient(a, b), b));
    case SpvOpDot: return dot_product(instruction[3], instruction[4]);
    case SpvOpBitcast: return bitcast(layout_of(instruction[1]).leaves[i].type, a);
    case SpvOpCopyObject:
    case SpvOpCopyLogical: return a;
    default: fail("SPIR-V's instruction %u is not supported.", opcode_of(instruction));
    }
}

static Value extracted(Instruction instruction, u32 i) {
    Part part = {.type = state.ids[instruction[3]].type};
    for (u32 word = 4; word < length_of(instruction); word++) {
        part = part_of(part.type, instruction[word]);
        i += part.first_leaf;
    }
    return values_of(instruction[3])[i];
}

/* Leaf `i` of the operands from word 3 on, laid end to end. */
static Value joined(Instruction instruction, u32 i) {
    const u32 *id = instruction + 3;
    for (; i >= state.ids[*id].count; id++) i -= state.ids[*id].count;
    return values_of(*id)[i];
}

static Value result_component(Instruction instruction, u32 i) {
    switch (opcode_of(instruction)) {
    case SpvOpConstantTrue: return constant(TYPE_BOOL, 1);
    case SpvOpConstantFalse: return constant(TYPE_BOOL, 0);
    case SpvOpConstant: return constant(layout_of(instruction[1]).leaves[0].type, instruction[3]);
    case SpvOpConstantComposite:
    case SpvOpCompositeConstruct: return joined(instruction, i);
    case SpvOpVectorShuffle: return joined(instruction, instruction[5 + i]);
    case SpvOpCompositeExtract: return extracted(instruction, i);
    case SpvOpExtInst: return built_in_component(instruction, i);
    default: return scalar_component(instruction, i);
    }
}

void run_arithmetic(Instruction instruction) {
    Value *result = bind_result(instruction);
    for (u32 i = 0; i < state.ids[instruction[2]].count; i++) result[i] = result_component(instruction, i);
}
