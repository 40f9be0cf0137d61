// What the operating system and SQLite report, in a person's terms.
import { say, type Phrase } from './phrase.ts'

const NO_PERMISSION = say('Cohort is not allowed to use it', 'Cohort 没有使用它的权限')
const NO_ROOM = say('the disk is full', '磁盘已满')
const READ_ONLY = say('the disk is read-only', '磁盘是只读的')
const DISK_FAULT = say("the disk couldn't be read or written", '磁盘读写失败')
const IN_USE = say('another program is using it', '正被其他程序占用')
const TOO_MANY_FILES = say('too many files are open', '打开的文件过多')
const UNREACHABLE = say("it can't be reached", '无法连接')
const CUT = say('the connection was cut', '连接已中断')

const CAUSES: Record<string, Phrase> = {
  ENOENT: say("it doesn't exist", '不存在'),
  EEXIST: say('it already exists', '已存在'),
  ENOTDIR: say('a part of the path is a file, not a folder', '路径中有一段是文件，而不是文件夹'),
  EISDIR: say('it is a folder, not a file', '这是文件夹，而不是文件'),
  ENOTEMPTY: say("the folder isn't empty", '文件夹不是空的'),
  ENAMETOOLONG: say('the name is too long', '名称过长'),
  ELOOP: say('its links go round in a circle', '链接形成了循环'),
  EXDEV: say('it is on another disk', '位于另一个磁盘上'),
  EINVAL: say("the system doesn't accept it", '系统不接受它'),
  ENOTSUP: say("the disk doesn't support this", '磁盘不支持此操作'),
  EFBIG: say('the file is too large for the disk', '文件对该磁盘来说过大'),
  E2BIG: say('the command is too long', '命令过长'),
  ENOMEM: say('there is not enough memory', '内存不足'),
  EAGAIN: say('the system is too busy', '系统繁忙'),
  ETIMEDOUT: say("it didn't answer in time", '未能及时响应'),
  EACCES: NO_PERMISSION,
  EPERM: NO_PERMISSION,
  ENOSPC: NO_ROOM,
  EDQUOT: NO_ROOM,
  EROFS: READ_ONLY,
  EIO: DISK_FAULT,
  EBUSY: IN_USE,
  ETXTBSY: IN_USE,
  EMFILE: TOO_MANY_FILES,
  ENFILE: TOO_MANY_FILES,
  ECONNREFUSED: UNREACHABLE,
  EHOSTUNREACH: UNREACHABLE,
  ENETUNREACH: UNREACHABLE,
  ENOTFOUND: UNREACHABLE,
  EAI_AGAIN: UNREACHABLE,
  ECONNRESET: CUT,
  EPIPE: CUT,
}
const OTHER = say('the system refused it', '被系统拒绝')

const SQLITE: Record<string, Phrase> = {
  'attempt to write a readonly database': READ_ONLY,
  'database or disk is full': NO_ROOM,
  'disk I/O error': DISK_FAULT,
  'database is locked': IN_USE,
  'unable to open database file': say("it can't be opened", '无法打开'),
}

const CODE = Object.keys(CAUSES).join('|')
/** Node's three wordings. The text is read, since an error loses its fields on the way from a worker or a plugin. */
const WORDINGS = [
  /\b(?<code>E[A-Z0-9_]+|UNKNOWN): [a-z/ -]+, [a-z]+(?: '(?<subject>.*?)'(?: -> '.*'|(?!\w)))?/,
  new RegExp(String.raw`\bspawn(?:Sync)? (?<subject>.*?) ?(?<code>${CODE})\b`),
  new RegExp(String.raw`\b(?<code>${CODE})\b(?: (?<subject>[\w.:-]+)$)?`),
]

/** Null if `message` is not the system's. */
export function systemProblem(message: string): Phrase | null {
  if (Object.hasOwn(SQLITE, message)) return about(say("Cohort's data", 'Cohort 的数据'), SQLITE[message] ?? OTHER)
  const found = WORDINGS.map((wording) => wording.exec(message)?.groups).find(Boolean)
  if (!found) return null
  const { code = '', subject } = found
  return about(subject ? say(`"${subject}"`, `“${subject}”`) : null, CAUSES[code] ?? OTHER)
}

function about(subject: Phrase | null, { en, zh }: Phrase): Phrase {
  return subject
    ? say(`${subject.en} can't be used: ${en}.`, `无法使用${subject.zh}：${zh}。`)
    : say(`That failed: ${en}.`, `操作失败：${zh}。`)
}
