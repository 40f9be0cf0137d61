import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { onTestFinished } from 'vitest'

/** An npm registry on loopback, for one test. It has the one package that is in `folder/package`. */
export async function serveRegistry(folder: string, name: string) {
  const tarball = execFileSync('tar', ['-cz', '-C', folder, 'package'])
  const server = createServer(({ url: path }, response) => {
    if (path?.endsWith('.tgz')) return void response.end(tarball)
    const versions = { '1.0.0': { name, version: '1.0.0', dist: { tarball: `${url}/${name}.tgz` } } }
    response.setHeader('content-type', 'application/json')
    response.end(JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions }))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}`
  return url
}
