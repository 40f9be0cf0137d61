// Loaded into a host, this puts its clock back.
const { now } = Date
Date.now = () => now() - 10 * 86_400_000
