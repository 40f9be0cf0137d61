// On Linux a file's name is bytes, and an archive from Chinese Windows leaves them in GBK. No string opens such a file.
import { isUtf8 } from 'node:buffer'
import { existsSync, readdirSync } from 'node:fs'
import { basename, dirname, sep } from 'node:path'
import { TextDecoder } from '@exodus/bytes/encoding.js'

/** A name in some third encoding looks wrong, but still leads to its file. */
export function nameOf(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : new TextDecoder('gb18030').decode(bytes)
}

export function inFolder(folder: string | Buffer, name: string | Buffer): Buffer {
  return Buffer.concat([folder, sep, name].map((piece) => Buffer.from(piece)))
}

/** What opens the file that is shown as `path`. */
export function onDisk(path: string): string | Buffer {
  if (!/\P{ASCII}/u.test(path) || existsSync(path) || dirname(path) === path) return path
  const [folder, name] = [onDisk(dirname(path)), basename(path)]
  const stored = /\P{ASCII}/u.test(name) && namesIn(folder).find((bytes) => nameOf(bytes) === name)
  return stored || typeof folder !== 'string' ? inFolder(folder, stored || name) : path
}

function namesIn(folder: string | Buffer): Buffer[] {
  try {
    return readdirSync(folder, 'buffer')
  } catch {
    return []
  }
}
