// Tag numbers, by the directory that they stand in (CIPA DC-008, section 4.6).

export const MAIN = {
  make: 0x010f,
  model: 0x0110,
  orientation: 0x0112,
  modified: 0x0132,
  artist: 0x013b,
  copyright: 0x8298,
  photo: 0x8769,
  gps: 0x8825,
};

export const PHOTO = {
  exposureTime: 0x829a,
  fNumber: 0x829d,
  program: 0x8822,
  iso: 0x8827,
  version: 0x9000,
  taken: 0x9003,
  digitized: 0x9004,
  modifiedZone: 0x9010,
  takenZone: 0x9011,
  digitizedZone: 0x9012,
  exposureBias: 0x9204,
  metering: 0x9207,
  flash: 0x9209,
  focalLength: 0x920a,
  modifiedFraction: 0x9290,
  takenFraction: 0x9291,
  digitizedFraction: 0x9292,
  colorSpace: 0xa001,
  interoperability: 0xa005,
  whiteBalance: 0xa403,
  focalLength35mm: 0xa405,
  lensRange: 0xa432,
  lensMake: 0xa433,
  lensModel: 0xa434,
};

export const GPS = {
  version: 0,
  latitudeSide: 1,
  latitude: 2,
  longitudeSide: 3,
  longitude: 4,
  altitudeSide: 5,
  altitude: 6,
  directionNorth: 16,
  direction: 17,
  datum: 18,
  error: 31,
};

export const INTEROPERABILITY = { index: 1 };
