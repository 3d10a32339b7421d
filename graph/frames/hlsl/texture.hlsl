Texture2D tex$0 : register(t$0);
