/* Goes ahead of all code that is built with preemption, in any dialect of C or C++. The
 * instrumentation makes every exchange a strong one, so a weak one first asks whether it fails. */
#if !defined(__ASSEMBLER__) && !defined(__riffle_unless_it_fails)
#pragma clang system_header

#define __riffle_unless_it_fails(weak, exchange)                                      \
  (!((weak) && __riffle_exchange_fails(__riffle_object, __riffle_expected,            \
                                       sizeof *__riffle_object, __riffle_failure)) && \
   exchange)

#define __riffle_gnu_exchange(builtin)                                                            \
  __riffle_unless_it_fails(                                                                       \
      __riffle_weak, builtin(__riffle_object, __riffle_expected, __riffle_desired, __riffle_weak, \
                             __riffle_success, __riffle_failure))

#define __riffle_c11_exchange(builtin)                                                      \
  __riffle_unless_it_fails(1, builtin(__riffle_object, __riffle_expected, __riffle_desired, \
                                      __riffle_success, __riffle_failure))

#ifdef __cplusplus

/* Functions, since a macro would split an argument at the commas of a template. */
extern "C" int __riffle_exchange_fails(const volatile void *, const volatile void *, __SIZE_TYPE__,
                                       int) __attribute__((__nothrow__));

#define __riffle_inline __attribute__((__always_inline__, __nodebug__)) inline

template <class __T>
struct __riffle_same {
  typedef __T __type;
};

template <class __A, class __T>
__riffle_inline bool __riffle_exchange_n(__A *__riffle_object, __T *__riffle_expected,
                                         typename __riffle_same<__T>::__type __riffle_desired,
                                         bool __riffle_weak, int __riffle_success,
                                         int __riffle_failure) {
  return __riffle_gnu_exchange(__atomic_compare_exchange_n);
}

template <class __A, class __T, class __D>
__riffle_inline bool __riffle_exchange(__A *__riffle_object, __T *__riffle_expected,
                                       __D *__riffle_desired, bool __riffle_weak,
                                       int __riffle_success, int __riffle_failure) {
  return __riffle_gnu_exchange(__atomic_compare_exchange);
}

template <class __A, class __T>
__riffle_inline bool __riffle_exchange_weak(__A *__riffle_object, __T *__riffle_expected,
                                            typename __riffle_same<__T>::__type __riffle_desired,
                                            int __riffle_success, int __riffle_failure) {
  return __riffle_c11_exchange(__c11_atomic_compare_exchange_weak);
}

#define __atomic_compare_exchange_n(...) __riffle_exchange_n(__VA_ARGS__)
#define __atomic_compare_exchange(...) __riffle_exchange(__VA_ARGS__)
#define __c11_atomic_compare_exchange_weak(...) __riffle_exchange_weak(__VA_ARGS__)

#else

/* Only macros, so that a file which is just preprocessed gains no text. */
#define __riffle_exchange(object, expected, type, desired, weak, success, failure, exchange) \
  __extension__({                                                                            \
    extern int __riffle_exchange_fails(const volatile void *, const volatile void *,         \
                                       __SIZE_TYPE__, int);                                  \
    __auto_type __riffle_object = (object);                                                  \
    __auto_type __riffle_expected = (expected);                                              \
    type __riffle_desired = (desired);                                                       \
    const int __riffle_weak __attribute__((__unused__)) = (weak);                            \
    const int __riffle_success = (success), __riffle_failure = (failure);                    \
    (_Bool) exchange;                                                                        \
  })

#define __atomic_compare_exchange_n(object, expected, desired, weak, success, failure)      \
  __riffle_exchange(object, expected, __typeof__(*__riffle_object), desired, weak, success, \
                    failure, __riffle_gnu_exchange(__atomic_compare_exchange_n))
/* The commas of a compound literal would split it, so an exchange with one stays as it is. */
#define __riffle_seventeenth(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, ...) q
#define __riffle_if_six(ours, plain, ...)                                                          \
  __riffle_seventeenth(__VA_ARGS__, plain, plain, plain, plain, plain, plain, plain, plain, plain, \
                       plain, ours, plain, plain, plain, plain, plain, plain)
#define __atomic_compare_exchange(...) \
  __riffle_if_six(__riffle_exchange_any, __atomic_compare_exchange, __VA_ARGS__)(__VA_ARGS__)
#define __riffle_exchange_any(object, expected, desired, weak, success, failure)    \
  __riffle_exchange(object, expected, __auto_type, desired, weak, success, failure, \
                    __riffle_gnu_exchange(__atomic_compare_exchange))
#define __c11_atomic_compare_exchange_weak(object, expected, desired, success, failure)           \
  __riffle_exchange(object, expected, __typeof__((void)0, *__riffle_object), desired, 1, success, \
                    failure, __riffle_c11_exchange(__c11_atomic_compare_exchange_weak))

#endif
#endif
