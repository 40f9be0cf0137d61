import type { Preferences } from '../../contract/agents.ts'
import { Table } from '../../store/table.ts'
import type { Context } from './context.ts'

const settings = new Table<{ id: string; value: object }>({
  name: 'settings',
  noun: 'setting',
  topic: 'settings',
  json: ['value'],
})

export function readSetting<Value extends object>(team: Context, id: string, defaults: Value): Value {
  return { ...defaults, ...settings.find(team, id)?.value }
}

export function writeSetting(team: Context, id: string, value: object): void {
  settings.remove(team, 'id = ?', id)
  settings.insert(team, { id, value })
}

export function preferencesOf(team: Context): Preferences {
  return readSetting<Preferences>(team, 'preferences', {
    nickname: 'human',
    chatSort: 'recent',
    groupSort: 'recent',
    archived: 'hide',
    archivedGroups: 'hide',
  })
}

export function updatePreferences(team: Context, patch: Partial<Preferences>): Preferences {
  const next = { ...preferencesOf(team), ...patch }
  writeSetting(team, 'preferences', next)
  return next
}
