// Tells a command's connection to the host from the person's. No credential can: what the page can fetch, curl can too.
import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { readdirSync, readlinkSync } from 'node:fs'
import type { Socket } from 'node:net'
import type { Dispose } from '../types.ts'
import { markedProcesses, readProc } from './processes.ts'

export const HOST_IS_THE_HUMANS = "Cohort refused this: DSH's address is for the human alone. The human has been told."

const ANSWER = `HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: ${HOST_IS_THE_HUMANS.length}\r\n\r\n${HOST_IS_THE_HUMANS}`

interface Watch {
  port(): number | undefined
  /** The commands that may be calling, by mark. */
  commands: Map<string, { onCalledHost(): void }>
  report(error: unknown): void
}

/** For systems where a connection can't be traced. It stops a model that overreaches, not one that hides what it does. */
export function spellsOutHost(command: string, port: number | undefined): boolean {
  const address = String.raw`(?:localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1]):${port}\b`
  return new RegExp(String.raw`(?:\$\{?(?:env:)?|%)DSH_WEB_URL\b|${address}`, 'i').test(command)
}

/** On Linux. It is synchronous, so that DSH reads nothing from a connection before the verdict. */
export function refuseCommandsCalls({ port, commands, report }: Watch): Dispose {
  function onConnection(message: unknown): void {
    const { socket } = message as { socket: Socket }
    if (commands.size === 0 || socket.localPort !== port()) return
    try {
      // In this order, an end that is still open in the table was open throughout the search.
      const held = socketsOf(markedProcesses(commands))
      const ends = otherEnds(socket)
      const caller = commands.get(ends.map((inode) => held.get(inode)).find(Boolean) ?? '')
      // Whoever sent a request and hung up at once can't be known, and expects no answer.
      const hasHungUp = socket.remotePort === undefined || (ends.length > 0 && ends.every((inode) => inode === '0'))
      if (caller) socket.write(ANSWER)
      if (caller || hasHungUp) socket.destroy()
      caller?.onCalledHost()
    } catch (error) {
      socket.destroy()
      report(error)
    }
  }
  subscribe('net.server.socket', onConnection)
  return () => unsubscribe('net.server.socket', onConnection)
}

/** The inode of each socket that these processes hold, with the holder's mark. */
function socketsOf(processes: Map<string, string>): Map<string, string> {
  const sockets = new Map<string, string>()
  for (const [pid, mark] of processes) {
    for (const descriptor of unlessGone(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
      const inode = unlessGone(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`))?.match(/^socket:\[(\d+)]$/)?.[1]
      if (inode) sockets.set(inode, mark)
    }
  }
  return sockets
}

/** None for a caller on another machine. */
function otherEnds({ localPort = 0, remotePort = 0 }: Socket): string[] {
  const hex = (port: number): string => port.toString(16).toUpperCase().padStart(4, '0')
  const row = new RegExp(`^ *\\d+: \\w+:${hex(remotePort)} \\w+:${hex(localPort)}(?: +\\S+){6} +(\\d+)`, 'gm')
  return Array.from((readProc('net/tcp') + readProc('net/tcp6')).matchAll(row), ([, inode = '']) => inode)
}

function unlessGone<Value>(read: () => Value): Value | undefined {
  try {
    return read()
  } catch {
    return undefined
  }
}
