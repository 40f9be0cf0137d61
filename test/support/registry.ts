import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'

/** An npm registry on loopback, for one test. It has the one package that is in `folder/package`. */
export async function serveRegistry(folder: string) {
  const manifest = JSON.parse(readFileSync(join(folder, 'package/package.json'), 'utf8'))
  const { name, version } = manifest
  const tarball = execFileSync('tar', ['-cz', '-C', folder, 'package'])
  const server = createServer(({ url: path }, response) => {
    if (path?.endsWith('.tgz')) return void response.end(tarball)
    const versions = { [version]: { ...manifest, dist: { tarball: `${url}/${name}.tgz` } } }
    response.setHeader('content-type', 'application/json')
    response.end(JSON.stringify({ name, 'dist-tags': { latest: version }, versions }))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}`
  return url
}
