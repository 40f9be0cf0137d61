/** A sentence for people, in both of the product's languages. Models and programs get the English. */
export interface Phrase {
  en: string
  zh: string
}

export function say(en: string, zh: string): Phrase {
  return { en, zh }
}
