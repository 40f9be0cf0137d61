export const HANDLE_LENGTH_MAX = 32
export const HANDLE_CHARACTER = String.raw`[\p{L}\p{M}\p{N}_-]`
export const HANDLE_PATTERN = new RegExp(`^${HANDLE_CHARACTER}{1,${HANDLE_LENGTH_MAX}}$`, 'u')
export const RESERVED_HANDLES = ['all', 'human']

/** What makes two handles the same: neither case, character width, padding nor a leading `#` counts. */
export function handleKey(handle: string): string {
  return handle.normalize('NFKC').trim().replace(/^#/, '').toLowerCase()
}

/** A valid handle that resembles `name` and for whose key `isTaken` is false. */
export function suggestHandle(name: string, isTaken: (key: string) => boolean): string {
  const words = handleKey(name).match(new RegExp(`${HANDLE_CHARACTER}+`, 'gu')) ?? ['agent']
  const stem = Array.from(words.join('-'))
    .slice(0, HANDLE_LENGTH_MAX - 5)
    .join('')
  for (let number = 1; ; number++) {
    const handle = number === 1 ? stem : `${stem}-${number}`
    if (!RESERVED_HANDLES.includes(handle) && !isTaken(handle)) return handle
  }
}
