/* Comes first in every program, whether of a pass or of whole kernels: the basic macros, and what
 * differs between compilers. OCL_HAS_FMA and OCL_RUSTICL are build options (device/context.c). */

/* Contraction would vary with a stage's neighbours, so fusing would change the output's bytes. */
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__ ((always_inline))
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_ (a, b)

/* EACH is a loop of a constant @count that must be unrolled, so that the arrays and vectors that it
 * indexes stay in registers. LANE is one lane of a vector, or a scalar itself, at such an index. */
#if !OCL_RUSTICL

#define EACH(i, count) _Pragma ("unroll") for (int i = 0; i < (count); i++)
#define LANE(type, vector, index) (((type *) &(vector))[index])

#else

/* Rusticl drops the pragma. But it unrolls a loop of any size whose counter, as wide as a pointer,
 * walks the whole of a private array. This array has no other use, and then goes. */
#define EACH(i, count)                                                              \
  for (int i = 0, i##_turns[__builtin_constant_p (count) && (count) > 0 ? (count) : 1], \
           i##_turn __attribute__ ((mode (pointer))) = 0;                           \
       i##_turn < (count); i##_turns[i##_turn++]++, i++)

/* Rusticl keeps a variable in memory if its address is cast to another type. */
#define VECTOR_OF(type, vector) \
  type __attribute__ ((ext_vector_type (sizeof (vector) / sizeof (type))))
#define LANE(type, vector, index)                                       \
  __builtin_choose_expr (sizeof (vector) == sizeof (type), *(type *) &(vector), \
      (*(VECTOR_OF (type, vector) *) &(vector))[index])

#endif

/* Without a fast instruction for fma, a driver calls an exact routine that takes dozens. There it
 * becomes a product and a sum, in all programs alike, so fusing still changes no byte. Older
 * Radeons and PoCL claim the instruction on any chip, but their compilers know better. */
#if !OCL_HAS_FMA || (defined(__AMDGCN__) && !defined(FP_FAST_FMAF)) \
    || (defined(__x86_64__) && !defined(__FMA__))

#define DEFINE_FMA(type)                                                                  \
  INLINE __attribute__ ((overloadable)) type unfused_fma (type a, type b, type c) \
  {                                                                                       \
    return a * b + c;                                                                     \
  }
#define DEFINE_FMAS(type)                                             \
  DEFINE_FMA (type) DEFINE_FMA (type##2) DEFINE_FMA (type##3) DEFINE_FMA (type##4) \
  DEFINE_FMA (type##8) DEFINE_FMA (type##16)

DEFINE_FMAS (float)
#ifdef cl_khr_fp64
DEFINE_FMAS (double) /* for users' code */
#endif
#undef DEFINE_FMAS
#undef DEFINE_FMA
#undef fma
#define fma unfused_fma

#endif
