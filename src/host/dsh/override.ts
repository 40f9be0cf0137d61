import type { Dispose } from './types.ts'

type Method = (...args: never[]) => unknown

/** Stands in front of one of DSH's methods where DSH offers no event for it, until disposed. */
export function override<Name extends string, Target extends Record<Name, Method>>(
  target: Target,
  name: Name,
  around: (
    proceed: (...instead: Parameters<Target[Name]> | []) => ReturnType<Target[Name]>,
    ...args: Parameters<Target[Name]>
  ) => ReturnType<Target[Name]>,
): Dispose {
  // Cordis hands services out behind proxies that rebind what is read from them, so this goes by descriptors.
  const own = Object.getOwnPropertyDescriptor(target, name)
  const original = (own?.value ?? (Object.getPrototypeOf(target) as Target)[name]) as Target[Name]
  Object.defineProperty(target, name, {
    configurable: true,
    writable: true,
    value(this: Target, ...args: Parameters<Target[Name]>) {
      return around(
        (...instead) => Reflect.apply(original, this, instead.length > 0 ? instead : args) as ReturnType<Target[Name]>,
        ...args,
      )
    },
  })
  return () => (own ? Object.defineProperty(target, name, own) : Reflect.deleteProperty(target, name))
}
