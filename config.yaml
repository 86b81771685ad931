# Change a key here, or for one run: snakemake TARGET --cores 2 --config rigid_dataset=modelnet10
# docs/configuration.md describes every key.

# <data_root>/<dataset> is used where it exists, and downloaded where it does not. It is never changed or deleted.
data_root: data

rigid_dataset: modelnet40 # Tables 3, 4 and 6, Figures 2, 5, 6 and 7
nonrigid_dataset: shrec15 # Table 5, and the shapeDNA parts of the other tables and figures
generic_dataset: psb # Kobayashi et al.'s tables
extra_corpus: [modelnet10] # unlabelled shapes that enlarge their training corpus

leaderboard_datasets: [rigid_dataset, nonrigid_dataset, generic_dataset, psb_posed, generated_parts]
leaderboard_methods: # each runs on the data sets that it suits; your own `methods` join them
  [Fourier, Fourier-log, Fourier-Isomap, shapeDNA, shapeDNA-log, shapeDNA-Isomap, MR-SPRH-K, LLE-MR-SPRH-C,
   labelled-2d, labelled-class, labelled-features, labelled-two-stage, unlabelled, unlabelled-upright,
   unlabelled-nonrigid]
vision_model: null # a folder with DINOv2's config.json and model.safetensors, instead of the download

settings: quick # quick: scaled from the data, short training. paper: Table 1's values and 30,000 steps
seeds: [0] # with several, tables give the mean and the standard deviation
steps: null # training steps for every network, instead of those of `settings`
device: auto # auto, cpu or cuda

threads: null # for each job that can use several; by default a share of the cores, and 4 on a cluster
shards: 8 # extraction jobs for each descriptor and data set
shape_timeout: 600 # seconds; a mesh that takes longer is left out

datasets:
  demo:
    generate: { classes: 10, per_class: 48 }
    up: z
  generated_parts:
    generate: { classes: 12, per_class: 45, mechanical: true }
  modelnet40:
    shapes: 12311
    up: z
    url: http://modelnet.cs.princeton.edu/ModelNet40.zip
    checksum: md5:79bcee68fdf02f581938ba15f4cdca51
    inside: ModelNet40
  modelnet10:
    shapes: 4899
    up: z
    url: https://3dvision.princeton.edu/projects/2014/3DShapeNets/ModelNet10.zip
    checksum: sha256:9d8679435fc07d1d26f13009878db164a7aa8ea5e7ea3c8880e42794b7307d51
    inside: ModelNet10
    overlaps: [modelnet40, modelnet40_points] # so that no corpus lets a method learn from their test shapes
  modelnet40_points:
    shapes: 12311
    up: z
    points: true
    by_hand: It needs ModelNet40 as point clouds, saved as <class>/<train or test>/<name>.ply.
    stand_in: modelnet40
    overlaps: [modelnet40]
  psb:
    shapes: 1814
    up: "y"
    shared_classes: false
    classes:
      train: benchmark/classification/v1/base/train.cla
      test: benchmark/classification/v1/base/test.cla
    stem: m{id}
    url: http://shape.cs.princeton.edu/benchmark/download/psb_v1.zip
    file_digests: psb # the archive has no known checksum, so its files are checked instead
  psb_posed:
    randomly_posed: psb
  shrec11:
    kind: nonrigid
    shapes: 600
    url: https://www.dropbox.com/s/w16st84r6wc57u7/shrec_16.tar.gz?dl=1
    inside: shrec_16
  shrec15:
    kind: nonrigid
    shapes: 1200
    classes:
      all: SHREC15_Non-rigid_ToolKit/test.cla
    stem: T{id}
    by_hand: >-
      Fetch the folders SHREC15NonRigidTestDB and SHREC15_Non-rigid_ToolKit from
      http://www.icst.pku.edu.cn/zlian/shrec15-non-rigid/index.htm.
    stand_in: shrec11
  # parts: { path: ~/parts }  # your own; to score it, one folder for each class

descriptors: {}
  # dna20: { base: shapedna, settings: { count: 20 } }
  # mine: { file: "features/{dataset}.h5", distance: cosine }

reducers: {}

methods: {}
  # wide: { base: Fourier-Isomap, sigma: 0.2, sweep: { k: [5, 20] } }

comparisons: # each gives results/comparisons/<name>/report.html, with its tables and figures beside it
  demo: { datasets: [demo], methods: [Fourier, Fourier-log, Fourier-Isomap, MR-SPRH-K], baseline: Fourier }
