import { expect, test } from 'vitest'
import { holdsCredential, maskCredentials } from './credentials.ts'

test.for([
  'GH_PAT=x',
  'smtp_pass=x',
  'MYSQL_PWD=x',
  'PGPASSWORD=x',
  'PGPASS=x',
  'MYSQLPWD=x',
  'DBPASS=x',
  'DBPASS2_PROD=x',
  'ROOTPW=x',
  'BYPASS_DBPASS=x',
  'npm_config__auth=x',
  'SSH_AUTH_SOCK=/tmp/agent',
  'GIT_ASKPASS=/bin/helper',
  'SLACK_WEBHOOK_URL=https://hooks.invalid/x',
  'DATABASE_URL=postgres://app:p@ss@db/app',
  'REDIS_URL=redis://:pw@cache:6379',
  'REMOTE=https://0123456789abcdef0123456789@git.invalid/a.git',
  'CONNECTION=Server=db;User Id=sa;Password=pw',
  'JDBC=jdbc:mysql://db/app?user=a&password=pw',
  'JAVA_OPTS=-Xmx1g -Ddb.password=pw',
  'ACCOUNT={"password": "pw"}',
  'SIGNING=-----BEGIN OPENSSH PRIVATE KEY-----',
  `FORGE=ghp_${'a'.repeat(36)}`,
])('%s is a credential', (line) => {
  expect(holdsCredential(...line.split(/=(.*)/, 2))).toBe(true)
})

test.for([
  'PATH=/usr/bin:/opt/key/bin',
  'PWD=/home/a',
  'OLDPWD=/home/a',
  'GOPATH=/home/a/go',
  'GIT_AUTHOR_NAME=A',
  'COMPASS_HOME=/opt/compass',
  'COMPASS=1',
  'BYPASS=1',
  'PROXY_BYPASS=localhost',
  'OVERPASS_URL=https://maps.invalid',
  'PASSENGER_APP_ENV=test',
  'XDG_SESSION_TYPE=tty',
  'HTTPS_PROXY=http://proxy.invalid:8080',
  'DATABASE_URL=postgres://app@localhost:5432/app',
  'REMOTE=ssh://git@git.invalid/a.git',
  'REGISTRY=https://registry.invalid:8443/@scope',
  'NODE_OPTIONS=--max-old-space-size=4096',
])('%s is none', (line) => {
  expect(holdsCredential(...line.split(/=(.*)/, 2))).toBe(false)
})

test.for([
  ['Passed: CI=1 NPM_TOKEN=abc npm test.', 'Passed: CI=1 NPM_TOKEN=••• npm test.'],
  ['mysql --password="a b" -h db', 'mysql --password=••• -h db'],
  ['连接postgres://app:pw@db/app失败', '连接•••失败'],
  [`curl -H "Authorization: Bearer sk-${'a'.repeat(32)}"`, 'curl -H "Authorization: Bearer •••"'],
  ['Which key? See https://docs.invalid/a?page=2.', 'Which key? See https://docs.invalid/a?page=2.'],
])('%s leaves as %s', ([text, masked]) => {
  expect(maskCredentials(text)).toBe(masked)
})
