export interface JsonSchema {
  [keyword: string]: unknown
  type?: string
  properties?: Record<string, JsonSchema>
  required?: string[]
  items?: JsonSchema
  enum?: string[]
}

/** Repairs what a model can only have meant one way, and leaves the rest for validation to refuse. */
export function forgive(value: unknown, schema: JsonSchema | undefined): unknown {
  if (schema?.type === 'string') {
    if (typeof value === 'number') return String(value)
    return schema.enum && typeof value === 'string' ? value.trim().toLowerCase() : value
  }
  const given = typeof value === 'string' && schema ? parsedOrSame(value) : value
  if (schema?.type === 'array') {
    if (typeof given === 'string' && /^\s*[[{]/.test(given)) return given
    const items: unknown[] = Array.isArray(given) ? given : [typeof given === 'object' ? given : value]
    return items.map((item) => forgive(item, schema.items))
  }
  if (schema?.type !== 'object' || typeof given !== 'object' || given === null || Array.isArray(given)) return given
  return Object.fromEntries(
    Object.entries(given)
      .filter(([key, field]) => schema.required?.includes(key) || (field !== null && field !== ''))
      .map(([key, field]) => [key, forgive(field, schema.properties?.[key])]),
  )
}

function parsedOrSame(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return text
  }
}
